"""The building and floor throughout a walk, from what each scan suggests and from the barometer."""

from dataclasses import dataclass

import numpy as np

from posiboard_baselines.local_track import LocalTrack, nearest
from posiboard_baselines.motion.pressure import likeliest_floors, read_heights
from posiboard_baselines.motion.samples import even_clock
from posiboard_baselines.task import Recording
from posiboard_scoring.track import Floats, Integers

#: In log-likelihood: the most that one scan can say, and what it says against a floor that nobody surveyed.
MOST_EVIDENCE, UNSURVEYED = 2.0, 0.2
#: How many floors beyond the surveyed ones the barometer may lead.
BEYOND = 1


@dataclass(frozen=True, eq=False)
class Levels:
    time: Floats
    building: Integers
    floor: Integers

    def at(self, times: Floats) -> list[tuple[int, int]]:
        """(building, floor)"""
        rows = nearest(self.time, times)
        return list(zip(self.building[rows].tolist(), self.floor[rows].tolist(), strict=True))

    def track(self, times: Floats, xy: Floats) -> LocalTrack:
        rows = nearest(self.time, times)
        return LocalTrack(times, xy, self.floor[rows], self.building[rows])


def follow_levels(
    logfile: Recording, times: Floats, evidence: Floats, surveyed: Integers, storey: float
) -> Levels:
    """`evidence` has log-likelihoods: a row for each of `times`, a column for each surveyed (building, floor).

    The building is settled first, then the floors within each stay.
    """
    clock = even_clock(logfile, 1)
    each_second = np.zeros((len(clock), len(surveyed)))
    bounded = np.maximum(evidence - evidence.max(axis=1, keepdims=True), -MOST_EVIDENCE)
    np.add.at(each_second, nearest(clock, times), bounded)
    scans = np.bincount(nearest(clock, times), minlength=len(clock))

    buildings = np.unique(surveyed[:, 0])
    of_buildings = np.column_stack([each_second[:, surveyed[:, 0] == each].max(axis=1) for each in buildings])
    building = buildings[likeliest_floors(of_buildings, None, np.zeros(len(buildings)))]

    heights, floor = read_heights(logfile, clock), np.zeros_like(building)
    for stay in np.split(np.arange(len(clock)), np.flatnonzero(np.diff(building)) + 1):
        columns = np.flatnonzero(surveyed[:, 0] == building[stay[0]])
        known = surveyed[columns, 1]
        floors = np.unique(known[:, None] + np.arange(-BEYOND, BEYOND + 1))
        blend = np.array([np.interp(floors, known, one) for one in np.eye(len(known))])
        of_floors = each_second[stay][:, columns] @ blend - UNSURVEYED * np.outer(
            scans[stay], ~np.isin(floors, known)
        )
        # The slightest doubt keeps a stay without scans on a surveyed floor.
        of_floors -= 1e-3 * ~np.isin(floors, known)
        floor[stay] = floors[
            likeliest_floors(of_floors, None if heights is None else heights[stay], floors * storey)
        ]
    return Levels(clock, building, floor)

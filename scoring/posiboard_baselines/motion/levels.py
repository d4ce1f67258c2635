"""The building and floor throughout a walk, from what each scan suggests and from the barometer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.motion.pressure import likeliest_floors, read_heights
from posiboard_baselines.motion.samples import even_clock
from posiboard_baselines.series import nearest
from posiboard_baselines.task import Recording, TrainingWalk
from posiboard_scoring.arrays import Floats, Integers

#: In log-likelihood, the most that one scan can say.
MOST_EVIDENCE = 2.0
#: What each scan says against an unsurveyed floor: between surveyed ones, and beyond them, where none may be.
BETWEEN, BEYOND = 0.2, 0.6
#: The share of walks that change floor, for which the usual evidence is meant.
USUALLY_CHANGING = 0.25


@dataclass(frozen=True, eq=False)
class Levels:
    time: Floats
    building: Integers
    floor: Integers

    def at(self, times: Floats) -> list[tuple[int, int]]:
        """The (building, floor) at each time."""
        rows = nearest(self.time, times)
        return list(zip(self.building[rows].tolist(), self.floor[rows].tolist(), strict=True))

    def track(self, times: Floats, xy: Floats) -> LocalTrack:
        rows = nearest(self.time, times)
        return LocalTrack(times, xy, self.floor[rows], self.building[rows])


def staying_on_floors(training: Sequence[TrainingWalk]) -> float:
    """How many times the usual evidence a change of floor takes: more, the rarer it is in these walks."""
    changing = sum(np.ptp(walk.landmarks.floor) > 0 for walk in training)
    return max(math.log((changing + 0.5) / (len(training) + 1), USUALLY_CHANGING), 1.0)


def follow_levels(
    logfile: Recording,
    times: Floats,
    evidence: Floats,
    surveyed: Integers,
    storey: float,
    staying: float = 1.0,
) -> Levels:
    """`evidence` has log-likelihoods: a row for each time, a column for each surveyed (building, floor).

    The building is settled first, then the floors within each stay. Without a barometer, a change of floor
    takes `staying` times the usual evidence.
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
        floors, of_floors = _with_unsurveyed(surveyed[columns, 1], each_second[stay][:, columns], scans[stay])
        stay_heights, of_floors = (
            (None, of_floors / staying) if heights is None else (heights[stay], of_floors)
        )
        floor[stay] = floors[likeliest_floors(of_floors, stay_heights, np.multiply(floors, storey))]
    return Levels(clock, building, floor)


def _with_unsurveyed(known: Integers, evidence: Floats, scans: Integers) -> tuple[Integers, Floats]:
    """The known floors and their neighbours, and the evidence for each."""
    floors = np.unique(known[:, None] + np.array([-1, 0, 1]))
    between = ~np.isin(floors, known) & (floors > known[0]) & (floors < known[-1])
    beyond = (floors < known[0]) | (floors > known[-1])
    blend = np.array([np.interp(floors, known, one) for one in np.eye(len(known))])
    # A scan from between two floors may well sound like either, so it says less against that.
    blend[:, between] /= 2
    # The slightest doubt keeps a stay without scans on a surveyed floor.
    return floors, evidence @ blend - np.outer(scans + 0.01, BETWEEN * between + BEYOND * beyond)

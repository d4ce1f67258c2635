"""The magnetic field over a floor, which a building's steel bends within a few metres."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import ndimage

from posiboard_baselines.fields.grid import Grid, Singles
from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.motion.survey import Course
from posiboard_scoring.track import Floats

#: Metres: of a cell, over which readings are averaged, and over which a reading says something of its side.
CELL, BLUR, REACH = 0.4, 0.6, 2.0
MOST_CELLS = 400_000
#: Microtesla on each axis between two passes of one place.
NOISE = 2.5
#: The degrees of freedom of Student's t for a reading.
TAIL = 4.0


@dataclass(frozen=True, eq=False)
class MagneticField:
    grid: Grid
    #: For each point: microtesla east, north and up, and their variance.
    table: Singles

    @classmethod
    def fit(cls, xy: Floats, readings: Floats) -> Self:
        """Away from the readings the field fades to their mean, and its variance grows to theirs."""
        grid = Grid.around(xy, 4 * REACH, CELL, MOST_CELLS)
        usual, variance = readings.mean(axis=0), readings.var(axis=0).mean()
        sums = np.zeros((grid.shape[0] * grid.shape[1], 4))
        np.add.at(sums, grid.nearest(xy), np.column_stack([readings - usual, np.ones(len(xy))]))
        sums = sums.reshape(*grid.shape, 4)
        cells, closest = ndimage.distance_transform_edt(sums[..., 3] == 0, return_indices=True)
        nearby = ndimage.gaussian_filter(sums, BLUR / grid.cell, axes=(0, 1))[*closest].reshape(-1, 4)
        known = np.exp(-((cells.reshape(-1, 1) * grid.cell / REACH) ** 2) / 2)
        mean = usual + known * nearby[:, :3] / nearby[:, 3:]
        return cls(grid, np.hstack([mean, NOISE**2 + variance * (1 - known**2)]).astype(np.float32))

    def log_likelihood(self, xy: Floats, heading: Floats, reading: Floats) -> Singles:
        """Of a reading ahead, left and up, for walkers at these places with these headings."""
        east, north, up, variance = self.table.take(self.grid.nearest(xy), axis=0).T
        measured = _to_world(reading.astype(np.float32), heading.astype(np.float32))
        squares = (measured[0] - east) ** 2 + (measured[1] - north) ** 2 + (measured[2] - up) ** 2
        likelihood: Singles = -((TAIL + 3) * np.log1p(squares / variance / TAIL) + 3 * np.log(variance)) / 2
        return likelihood


class MagneticSurvey:
    """Every training step's reading, and where it was taken."""

    def __init__(self, courses: Iterable[Course]) -> None:
        self._parts: list[tuple[LocalTrack, Floats]] = []
        for course in courses:
            steps = course.steps[np.isfinite(course.steps.field).all(axis=1)]
            middles = steps.time - steps.duration / 2
            places = course.place(middles)
            placed = steps[np.searchsorted(middles, places.time)]
            self._parts.append((places, np.column_stack(_to_world(placed.field.T, placed.heading))))

    def field(self, building: int, floor: int) -> MagneticField | None:
        if not self._parts:
            return None
        places = LocalTrack.pool(places for places, _ in self._parts)
        readings = np.concatenate([readings for _, readings in self._parts])
        here = (places.building == building) & (places.floor == floor)
        return MagneticField.fit(places.xy[here], readings[here]) if here.any() else None


def _to_world(reading: Floats | Singles, heading: Floats | Singles) -> tuple[Floats, Floats, Floats]:
    ahead, left, up = reading
    cosine, sine = np.cos(heading), np.sin(heading)
    return ahead * cosine - left * sine, ahead * sine + left * cosine, up

"""Finding positions near each other, in the numbers that they are written in."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from posiboard_scoring.arrays import Floats, Integers
from posiboard_scoring.track import Track


class PointIndex:
    """Rows of two numbers. Near means that neither number differs by more than a radius."""

    def __init__(self, points: Floats) -> None:
        # Imported late, as loading it would slow the start of every command and web process.
        from scipy.spatial import KDTree

        self._tree = KDTree(points)

    def count_near(self, points: Floats, radius: ArrayLike) -> Integers:
        return np.asarray(self._tree.query_ball_point(points, radius, p=np.inf, return_length=True))

    def pairs_near(self, points: Floats, radius: ArrayLike) -> tuple[Integers, Integers]:
        """The pairs within the radius, as (rows of `points`, rows of the index)."""
        found = self._tree.query_ball_point(points, radius, p=np.inf)
        rows = np.repeat(np.arange(len(points)), [len(each) for each in found])
        return rows, np.fromiter(chain.from_iterable(found), np.int64, len(rows))


def points_of(tracks: Sequence[Track]) -> Floats:
    """Rows of x and y, one track after another."""
    x, y = [each.x for each in tracks], [each.y for each in tracks]
    return np.column_stack((np.concatenate(x), np.concatenate(y))) if tracks else np.empty((0, 2))


def units_per_metre(track: Track) -> float:
    """How many units of the coordinates a metre is, along the axis on which that number is larger."""
    plane = track.coordinates.plane_at(float(track.x[0]), float(track.y[0]))
    # Within a degree of a pole, a metre east could be any number of degrees.
    return 1 / max(min(plane.metres_per_x, plane.metres_per_y), plane.metres_per_y / 60)

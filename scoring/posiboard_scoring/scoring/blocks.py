"""Landmarks cut into a few long blocks, whose differences tell how far other walks could move a score.

Errors along a walk are correlated, so single landmarks would tell of too little spread.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from posiboard_scoring.arrays import Floats, Integers

RESAMPLES = 1000
_MOST_BLOCKS = 30
#: Neighbouring blocks are not quite independent.
_WIDENING = 1.1


@dataclass(frozen=True, eq=False)
class Blocks:
    #: Where each block starts, and the last one ends.
    edges: Integers
    #: A row for each block and a column for each resample, drawn so that their sums follow Student's t.
    weights: Floats

    @classmethod
    def of(cls, landmarks: int, random: "np.random.Generator") -> Self:
        """Cut two or more landmarks into blocks."""
        count = min(max(round(math.sqrt(landmarks) / 2.5), 3), _MOST_BLOCKS, landmarks)
        scale = _WIDENING * np.sqrt(count / random.chisquare(count - 1, RESAMPLES))
        return cls(np.arange(count + 1) * landmarks // count, random.normal(size=(count, RESAMPLES)) * scale)

    def shifts_of_mean(self, values: Floats) -> Floats:
        """How far the mean of a value for each landmark moves in each resample."""
        return np.add.reduceat(values - values.mean(), self.edges[:-1]) @ self.weights / len(values)

    def shifts_of(self, without_each: Floats) -> Floats:
        """The same for any smooth figure, from its value without each block in turn: the jackknife."""
        count = len(without_each)
        return np.asarray((without_each.mean() - without_each) @ self.weights * (count - 1) / count)

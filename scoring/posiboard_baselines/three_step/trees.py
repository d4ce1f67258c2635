"""Step 1: bagged trees place each scan on its own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from posiboard_baselines.radio.distances import strengths, unit_vectors
from posiboard_baselines.radio.scans import Readings
from posiboard_baselines.series import geometric_median
from posiboard_scoring.arrays import Floats, Integers

#: Each training scan is learnt up to this many times over, as other phones might have heard it.
_COPIES = 10
#: These bound time and memory, however many scans, transmitters and levels there are.
_MOST_SCANS, _MOST_READINGS, _MOST_LEAF_VOTES = 16_000, 16_000_000, 100_000
_BATCHES = 8
#: Metres within which trees count as agreeing.
_AGREEMENT = 3.0


@dataclass(frozen=True, eq=False)
class Fixes:
    """What the trees make of each scan. A level is the index of one floor of one building."""

    xy: Floats
    #: The weighted share of the trees that vote for each level.
    votes: Floats
    #: How many transmitters were heard.
    heard: Integers

    @property
    def level(self) -> Integers:
        return np.asarray(self.votes.argmax(axis=1))


class Trees:
    def __init__(
        self,
        rss: Readings,
        xy: Floats,
        level: Integers,
        levels: int,
        rng: np.random.Generator,
        count: int = 50,
    ) -> None:
        size = min(_COPIES * len(rss), _MOST_SCANS, _MOST_READINGS // rss.shape[1])
        rows = np.resize(rng.permutation(len(rss)), size)
        batches = np.array_split(rows, _BATCHES)
        features = np.concatenate([_features(_as_other_phones_hear(rss[batch], rng)) for batch in batches])
        forest = {"max_features": "sqrt", "random_state": int(rng.integers(2**31))}
        leaves = max(_MOST_LEAF_VOTES // levels, 2 * levels)
        self._levels, measured = levels, rss[np.unique(rows)]
        self._position = RandomForestRegressor(count, **forest).fit(features, xy[rows])
        self._level = RandomForestClassifier(count, max_leaf_nodes=leaves, **forest).fit(
            features, level[rows]
        )
        self._position_leaves, self._level_leaves = (
            _Leaves(self._position, measured),
            _Leaves(self._level, measured),
        )

    def place(self, rss: Readings) -> Fixes:
        features = _features(rss).astype(np.float32)
        votes = np.zeros((len(rss), self._levels))
        for tree, weight in zip(self._level.estimators_, self._level_leaves.weights(rss), strict=True):
            votes[:, self._level.classes_] += weight * tree.predict_proba(features)
        proposed = np.array([tree.predict(features) for tree in self._position.estimators_])
        xy = geometric_median(proposed, _AGREEMENT, self._position_leaves.weights(rss))
        return Fixes(xy, votes, np.count_nonzero(~np.isnan(rss), axis=1))


class _Leaves:
    """The training scans that reach each leaf of a forest.

    A tree asks about a few transmitters only, so one that has gone sends a scan to a leaf far away. The scans
    there are then unlike it, which tells that this tree should count for little.
    """

    def __init__(self, forest: RandomForestClassifier | RandomForestRegressor, rss: Readings) -> None:
        self._forest, self._vectors = forest, sparse.csr_array(unit_vectors(rss, power=2))
        leaves, rows = forest.apply(_features(rss)).T, np.arange(len(rss))
        self._members = [
            sparse.csr_array((np.ones(len(rss), np.float32), (leaf, rows)), (tree.tree_.node_count, len(rss)))
            for tree, leaf in zip(forest.estimators_, leaves, strict=True)
        ]

    def weights(self, rss: Readings) -> Floats:
        """Each tree's share in the answer for each scan, with the shape (trees, scans, 1)."""
        vectors, cosines = unit_vectors(rss, power=2), []
        for members, leaves in zip(self._members, self._forest.apply(_features(rss)).T, strict=True):
            reached, leaf = np.unique(leaves, return_inverse=True)
            usual = (members[reached] @ self._vectors).toarray()
            cosines.append(np.vecdot(usual[leaf], vectors) / (np.linalg.norm(usual, axis=1)[leaf] + 1e-6))
        weights: Floats = (1.02 - np.array(cosines, dtype=np.float64)[..., None]) ** -2
        return np.asarray(weights / weights.sum(axis=0))


def _as_other_phones_hear(rss: Readings, rng: np.random.Generator) -> Readings:
    """The scans with another gain, fresh noise, and up to two in five transmitters missed."""
    varied = rss + 3.5 * rng.standard_normal(rss.shape, dtype=np.float32)
    varied += 4 * rng.standard_normal((len(rss), 1), dtype=np.float32)
    varied[rng.random(rss.shape, dtype=np.float32) < rng.uniform(0, 0.4, size=(len(rss), 1))] = np.nan
    return varied


def _features(rss: Readings) -> NDArray[np.uint8]:
    """Each strength, and how far it is below the scan's strongest, which the phone's gain leaves alone."""
    strength = np.rint(strengths(rss)).astype(np.uint8)
    below = np.where(strength > 0, strength.max(axis=1, keepdims=True) - strength, np.uint8(255))
    return np.hstack([strength, below])

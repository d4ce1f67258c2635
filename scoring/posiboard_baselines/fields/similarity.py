"""Where a scan was taken, judged by its similarity to the training scans as whole vectors.

A cosine hardly changes when a transmitter is new, moved or listed under several addresses, so it stays
reliable among the thousands in a shopping mall, where a product of their likelihoods does not.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from posiboard_baselines.fields.grid import Singles, gather
from posiboard_baselines.radio.distances import distinctness, strengths, unit_vectors
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.radio.scans import Readings
from posiboard_scoring.arrays import Floats

#: Metres: the side of a spot whose scans are averaged.
SPOT = 2.0
MOST_SPOTS = 1_000
#: For kriging: the metres over which scans change, their correlation between floors, and a spot's noise.
REACH, ACROSS_FLOORS, NOISE = 25.0, 0.5, 0.2
#: A training scan counts by this power of its closeness, and for positions about this many metres around it.
SHARPNESS, SPREAD = 10, 7.0
#: What a training scan counts for on floors other than its own.
OTHER_FLOOR = 0.3


@dataclass(frozen=True, eq=False)
class Interpolated:
    """The expected scan at each of some points, as weights on the spots' vectors."""

    vectors: Readings
    weights: Singles
    distinctness: Readings

    def log_likelihoods(self, rss: Readings) -> Singles:
        """Falls with the angle between each scan and what is expected at each point."""
        cosines = unit_vectors(rss, weights=self.distinctness) @ self.vectors.T @ self.weights
        return np.asarray(-np.log(1.01 - np.minimum(cosines, 1)))


@dataclass(frozen=True, eq=False)
class Neighbours:
    """A density at each of some points, around the spots of the most similar training scans."""

    vectors: Readings
    #: Averages the scans of each spot, so that a place does not gain from being walked often.
    by_spot: "sparse.csr_array"
    kernel: Singles

    def log_likelihoods(self, rss: Readings) -> Singles:
        closeness = 1 / (1.02 - self.vectors @ unit_vectors(rss, power=2).T)
        weights = self.by_spot @ (closeness / closeness.max(axis=0)) ** SHARPNESS
        likelihoods: Singles = np.log(weights.T @ self.kernel + 1e-12)
        return likelihoods


class Similarity:
    """Fitted to the scans of one building and one kind of radio."""

    def __init__(self, radio_map: RadioMap) -> None:
        places = radio_map.places
        totals = gather(places.xy, places.floor, SPOT, MOST_SPOTS)
        self._by_spot = sparse.csr_array(totals / totals.sum(axis=1)[:, None])
        self._xy, self._floor = self._by_spot @ places.xy, np.rint(self._by_spot @ places.floor)
        self._scans = unit_vectors(radio_map.rss, power=2)
        covariance = self._covariance(self._xy, self._floor) + NOISE * np.eye(len(self._xy), dtype=np.float32)
        self._distinctness = distinctness(self._by_spot @ strengths(radio_map.rss))
        usual = self._by_spot @ unit_vectors(radio_map.rss, weights=self._distinctness)
        self._solved = np.linalg.inv(covariance) @ usual
        self._gram = self._solved @ self._solved.T

    def interpolated(self, xy: Floats, floor: int) -> Interpolated:
        weights = self._covariance(xy, floor)
        lengths = np.sqrt(np.maximum((weights * (self._gram @ weights)).sum(axis=0), 1e-12))
        return Interpolated(self._solved, weights / lengths, self._distinctness)

    def neighbours(self, xy: Floats, floor: int) -> Neighbours:
        squares = cdist(self._xy, xy, "sqeuclidean").astype(np.float32) / SPREAD**2
        return Neighbours(
            self._scans, self._by_spot, self._on_floor(floor, OTHER_FLOOR) / np.square(1 + squares)
        )

    def _covariance(self, xy: Floats, floor: Floats | int) -> Singles:
        """The covariances with these points, in a row for each spot."""
        return np.asarray(
            self._on_floor(floor, ACROSS_FLOORS) * np.exp(cdist(self._xy, xy).astype(np.float32) / -REACH)
        )

    def _on_floor(self, floor: Floats | int, elsewhere: float) -> Singles:
        return np.where(self._floor[:, None] == floor, 1, elsewhere).astype(np.float32)

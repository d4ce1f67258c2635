"""How alike two scans are, and the most alike in a radio map."""

from collections import Counter

import numpy as np

from posiboard_baselines.radio.scans import Readings
from posiboard_scoring.arrays import Integers

#: dBm. What is not heard counts as this weak.
SILENCE = -105.0
#: Decibels by which one phone may read higher than another.
GAINS = np.array([-6, 0, 6], dtype=np.float32)


def strengths(rss: Readings) -> Readings:
    """Decibels above silence: 0 where a transmitter was not heard, and at least 1 where it was."""
    above: Readings = np.maximum(rss - np.float32(SILENCE), 1)
    return np.nan_to_num(above, copy=False)


def unit_vectors(rss: Readings, power: int = 1, weights: Readings | float = 1.0) -> Readings:
    """Strengths to this power, scaled so that the product of two scans is their weighted cosine."""
    vectors = strengths(rss) ** power * weights**0.5
    vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1)
    return vectors


def distinctness(heard: Readings) -> Readings:
    """For each column of strengths, one over the number of columns that correlate closely with it.

    One access point often has a dozen addresses, and hundreds are heard together all over an atrium. Weighted
    by this, they no longer drown the one that is heard in a single corridor.
    """
    columns = heard - heard.mean(axis=0)
    columns /= np.maximum(np.linalg.norm(columns, axis=0), 1e-3)
    blocks = np.array_split(columns.T, columns.shape[1] // 1_000 + 1)
    alike = np.concatenate([np.square(np.square((block @ columns).clip(0))).sum(axis=1) for block in blocks])
    return np.asarray(1 / np.maximum(alike, 1))


def nearest_scans(rss: Readings, reference: Readings, k: int) -> Integers:
    """For each scan, the rows of the `k` nearest in `reference`, nearest first.

    The distance is Sørensen's, from 0 to 1, between squared strengths, which favours the strong. It is taken
    at the best of `GAINS`.
    """
    k = min(k, len(reference))
    by_transmitter = np.ascontiguousarray(strengths(reference).T ** 2)
    totals = by_transmitter.sum(axis=0)
    rows = np.empty((len(rss), k), dtype=np.int64)
    for index, scan in enumerate(rss):
        heard = np.flatnonzero(~np.isnan(scan))
        powers = strengths(scan[heard] + GAINS[:, None])[:, :, None] ** 2
        shared = np.minimum(by_transmitter[heard], powers).sum(axis=1)
        distance = (1 - 2 * shared / (totals + powers.sum(axis=1))).min(axis=0)
        closest = np.argpartition(distance, k - 1)[:k]
        rows[index] = closest[np.argsort(distance[closest], kind="stable")]
    return rows


def majority(labels: Integers) -> Integers:
    """The most frequent label of each row. Of equals, the one that comes first."""
    return np.array([Counter(row).most_common(1)[0][0] for row in labels.tolist()])

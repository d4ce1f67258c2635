"""How alike two scans are, and the most alike in a radio map."""

import numpy as np

from posiboard_baselines.radio.scans import Readings
from posiboard_scoring.track import Floats, Integers

#: dBm. What is not heard counts as this weak.
SILENCE = -105.0


def strengths(rss: Readings) -> Readings:
    """Decibels above silence: 0 where a transmitter was not heard, and at least 1 where it was."""
    above: Readings = np.maximum(rss - np.float32(SILENCE), 1)
    return np.nan_to_num(above, copy=False)


def nearest_scans(rss: Readings, reference: Readings, k: int, power: float = 2.0) -> tuple[Integers, Floats]:
    """For each scan, the rows of the `k` nearest in `reference`, nearest first, and their distances.

    The distance is Sørensen's, from 0 to 1, between strengths raised to `power`, which favours the strong.
    """
    k = min(k, len(reference))
    by_transmitter = np.ascontiguousarray((strengths(reference) ** np.float32(power)).T)
    totals = by_transmitter.sum(axis=0)
    rows, distances = np.empty((len(rss), k), dtype=np.int64), np.empty((len(rss), k))
    for index, scan in enumerate(strengths(rss) ** np.float32(power)):
        heard = np.flatnonzero(scan)
        shared = np.minimum(by_transmitter[heard], scan[heard, None]).sum(axis=0)
        distance = 1 - 2 * shared / (totals + scan.sum())
        closest = np.argpartition(distance, k - 1)[:k]
        rows[index] = closest[np.argsort(distance[closest], kind="stable")]
        distances[index] = distance[rows[index]]
    return rows, distances


def majority(labels: Integers, weights: Floats | float = 1.0) -> Integers:
    """The label with the most weight in each row. Of equals, the one that comes first."""
    support = ((labels[:, :, None] == labels[:, None, :]) * np.atleast_2d(weights)[:, None, :]).sum(axis=2)
    winners: Integers = labels[np.arange(len(labels)), support.argmax(axis=1)]
    return winners

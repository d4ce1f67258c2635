"""Rows of values along an ordered axis, such as uneven times or steps taken."""

import numpy as np

from posiboard_scoring.arrays import Floats, Integers

#: Points are gathered into this many bins for each standard deviation of the window.
_BINS = 8


def nearest(ordered: Floats, times: Floats) -> Integers:
    """For each of `times`, the index of the closest of `ordered`."""
    return np.searchsorted((ordered[1:] + ordered[:-1]) / 2, times)


def interpolate(at: Floats, axis: Floats, values: Floats) -> Floats:
    """`numpy.interp` for each column of `values`."""
    return np.column_stack([np.interp(at, axis, column) for column in values.T])


def group_means(group: Integers, values: Floats) -> Floats:
    """The mean row of each group. Groups are numbered from 0, and none is empty."""
    return np.column_stack([np.bincount(group, column) / np.bincount(group) for column in values.T])


def geometric_median(points: Floats, mean_within: float, weights: Floats | float = 1.0) -> Floats:
    """Over the first axis, by Weiszfeld's method. A mean would fall between the places proposed.

    Points within `mean_within` of each other count about as in a mean.
    """
    pull = weights * np.ones_like(points[..., :1])
    for _ in range(9):
        centre = (points * pull).sum(axis=0) / pull.sum(axis=0)
        pull = weights / np.hypot(np.linalg.norm(points - centre, axis=-1, keepdims=True), mean_within)
    return np.asarray(centre)


def smoothed(axis: Floats, values: Floats, width: float) -> Floats:
    """Each row of `values` averaged with its neighbours along `axis`, in a Gaussian window of `width`."""
    # Imported here so that `knn`, which smooths nothing, starts without SciPy.
    from scipy.ndimage import gaussian_filter1d

    # Nothing reaches across a long gap, so its length need not cost memory.
    gaps = np.minimum(np.diff(axis, prepend=axis[:1]) / width, 5)
    bins = np.rint(np.cumsum(gaps) * _BINS).astype(np.int64)
    sums = np.zeros((bins[-1] + 1, values.shape[1] + 1))
    np.add.at(sums, bins, np.column_stack([values, np.ones(len(values))]))
    nearby = gaussian_filter1d(sums, _BINS, axis=0, mode="constant")[bins]
    averages: Floats = nearby[:, :-1] / nearby[:, -1:]
    return averages

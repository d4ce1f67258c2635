"""Averages over uneven times, or over any other ordered axis, such as steps taken."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from posiboard_scoring.track import Floats

#: Points are gathered into this many bins for each standard deviation of the window.
_BINS = 8


def smoothed(axis: Floats, values: Floats, width: float) -> Floats:
    """Each row of `values` averaged with its neighbours along `axis`, in a Gaussian window of `width`."""
    # Nothing reaches across a long gap, so its length need not cost memory.
    gaps = np.minimum(np.diff(axis, prepend=axis[:1]) / width, 5)
    bins = np.rint(np.cumsum(gaps) * _BINS).astype(np.int64)
    sums = np.zeros((bins[-1] + 1, values.shape[1] + 1))
    np.add.at(sums, bins, np.column_stack([values, np.ones(len(values))]))
    nearby = gaussian_filter1d(sums, _BINS, axis=0, mode="constant")[bins]
    averages: Floats = nearby[:, :-1] / nearby[:, -1:]
    return averages

"""Position fixes from the nearest neighbours in a radio map."""

import numpy as np

from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.radio.distances import majority, nearest_scans
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.radio.scans import Scans


def knn_fixes(scans: Scans, radio_map: RadioMap, k: int) -> LocalTrack:
    """For each scan, the level of most of its `k` neighbours, and the mean position of those on it."""
    rows, _ = nearest_scans(scans.rss, radio_map.rss, k)
    levels, level_of_row = radio_map.places.levels()
    level = majority(level_of_row[rows])
    agreeing = (level_of_row[rows] == level[:, None])[:, :, None]
    xy = np.mean(radio_map.places.xy[rows], axis=1, where=agreeing)
    building, floor = levels[level].T
    return LocalTrack(scans.time, xy, floor, building)

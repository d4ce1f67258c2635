"""When and where a logfile was recorded, added up block by block in little memory."""

import numpy as np

from posiboard_scoring.logfile.blocks import Block
from posiboard_scoring.logfile.contents import span_of
from posiboard_scoring.logfile.layouts import DIALECTS
from posiboard_scoring.public_site import Span

LONGEST_WIFI_GAP = 60.0

_FIXES_FROM_A_BLOCK = 500


class Coverage:
    def __init__(self) -> None:
        self._extremes: list[float] = []
        self._scanned: list[tuple[float, float]] = []
        self._fixes: list[list[float]] = []

    def add(self, block: Block) -> None:
        if span := span_of(block.sensor_times):
            self._extremes += [span.start, span.end]
        scans = np.unique(block.times[np.isin(block.layouts, DIALECTS["WIFI"])])
        stretches = np.split(scans, np.flatnonzero(np.diff(scans) > LONGEST_WIFI_GAP) + 1)
        self._scanned += [(float(each[0]), float(each[-1])) for each in stretches if len(each)]
        fixes = block.gnss_fixes()
        fixes = fixes[fixes.any(axis=1) & (np.abs(fixes) <= (90, 180)).all(axis=1)]
        self._fixes += fixes[:: len(fixes) // _FIXES_FROM_A_BLOCK + 1].tolist()

    @property
    def span(self) -> Span | None:
        return span_of(np.array(self._extremes))

    @property
    def wifi_gaps(self) -> list[tuple[float, float]]:
        if (span := self.span) is None:
            return []
        gaps, covered = [], span.start
        for start, end in [*sorted(self._scanned), (span.end, span.end)]:
            if start - covered > LONGEST_WIFI_GAP:
                gaps.append((covered, start))
            covered = max(covered, end)
        return gaps

    @property
    def gnss_place(self) -> tuple[float, float] | None:
        if not self._fixes:
            return None
        latitude, longitude = np.median(self._fixes, axis=0)
        return float(latitude), float(longitude)

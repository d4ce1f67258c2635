"""When a recording starts and ends, leaving out a timestamp that is wildly wrong."""

import numpy as np

from posiboard_scoring.arrays import Floats, Integers
from posiboard_scoring.logfile.line_numbers import LineNumbers
from posiboard_scoring.public_site import Span

#: A timestamp within this many seconds of the rest is never wild.
LEAST_WILD_GAP = 10.0

_TIMES_THE_USUAL_GAP = 5
#: At each end: at most a tenth of the lines, and enough for a whole Wi-Fi scan.
_MOST_WILD_LINES = 100
#: More timestamps close together are a recording that went on after a pause.
_MOST_WILD_TIMES_TOGETHER = 3


class SpanFinder:
    """Takes timestamps a block at a time. It keeps the outermost, and one for each second between them."""

    def __init__(self) -> None:
        self._times: list[Floats] = [np.empty(0)]
        self._lines: list[Integers] = [np.empty(0, dtype=np.int64)]
        self._count = 0

    def add(self, times: Floats, lines: Integers) -> None:
        order = np.argsort(times, kind="stable")
        kept = np.diff(np.floor(times[order]), prepend=-np.inf) > 0
        kept[: _MOST_WILD_LINES + 1] = kept[-_MOST_WILD_LINES - 1 :] = True
        self._times.append(times[order[kept]])
        self._lines.append(lines[order[kept]])
        self._count += len(times)

    @property
    def span(self) -> Span | None:
        times = np.sort(np.concatenate(self._times))
        if not len(times):
            return None
        most = min(self._count // 10, _MOST_WILD_LINES)
        steps = np.diff(np.floor(times[most : len(times) - most]))
        gaps = np.sort(steps[steps > 0])
        usual = gaps[(len(gaps) - 1) * 95 // 100] if len(gaps) else 0
        limit = max(LEAST_WILD_GAP, _TIMES_THE_USUAL_GAP * usual)
        early, late = (_wild_count(outermost[: most + 1], limit) for outermost in (times, times[::-1]))
        return Span(float(times[early]), float(times[-1 - late]))

    @property
    def notes(self) -> list[str]:
        """Notes on wild timestamps, for the organizer."""
        if (span := self.span) is None:
            return []
        times, wild = np.concatenate(self._times), LineNumbers()
        for line in np.sort(np.concatenate(self._lines)[(times < span.start) | (times > span.end)]).tolist():
            wild.add(line)
        rest = f"the rest of the recording ({span.start:.1f} s to {span.end:.1f} s)"
        return [f"Timestamps far from {rest} are left out of its span: {wild}."] if wild else []


def _wild_count(outermost: Floats, limit: float) -> int:
    """How many of the timestamps, from the outside in, stand apart from the recording."""
    count = 0
    for end in (np.flatnonzero(np.abs(np.diff(outermost)) > limit) + 1).tolist():
        if len(set(outermost[count:end])) > _MOST_WILD_TIMES_TOGETHER:
            break
        count = end
    return count

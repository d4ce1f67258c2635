"""A logfile's data lines by time, at a cost that depends on neither its size nor the place in it.

A stream is one stored file of segments. Each holds its lines' timestamps, where each line ends, then the
lines. A call reads the segment that it needs, and each process keeps the most recent ones.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import IO, NamedTuple
from uuid import UUID

import numpy as np

from posiboard.core.storage import read_stored_range
from posiboard.trials.models import Stream
from posiboard_scoring.formats.base import TimedLines

SEGMENT_BYTES = 1 << 17
KEPT_SEGMENTS = 256
_SEGMENTS_A_READ = 16
_TIME, _END = np.dtype("<f8"), np.dtype("<u4")
_BYTES_A_LINE = _TIME.itemsize + _END.itemsize


class _Segment(NamedTuple):
    first: float
    lines: int
    size: int
    offset: int

    @property
    def text_offset(self) -> int:
        return self.offset + self.lines * _BYTES_A_LINE

    @property
    def end(self) -> int:
        return self.text_offset + self.size


@dataclass(frozen=True)
class DataWindow:
    """A reply's data. Its two ends are read already, and whatever lies between them is read as it is sent."""

    key: str
    head: bytes
    between: list[_Segment]
    tail: bytes

    @property
    def size(self) -> int:
        return len(self.head) + sum(segment.size for segment in self.between) + len(self.tail)

    def __iter__(self) -> Iterator[bytes]:
        yield self.head
        for first in range(0, len(self.between), _SEGMENTS_A_READ):
            batch = self.between[first : first + _SEGMENTS_A_READ]
            start = batch[0].offset
            content = read_stored_range(self.key, start, batch[-1].end - start)
            yield b"".join(content[each.text_offset - start : each.end - start] for each in batch)
        yield self.tail


def lines_between(stream_id: UUID, start: float, end: float) -> DataWindow:
    """The lines with a timestamp in [start, end)."""
    key, segments = _index(stream_id)
    low, high = (max(bisect_left(segments, (time,)) - 1, 0) for time in (start, end))
    tail = _cut(key, segments[high], start, end) if high > low else b""
    return DataWindow(key, _cut(key, segments[low], start, end), segments[low + 1 : high], tail)


def write_segments(
    blocks: Iterable[TimedLines], target: IO[bytes]
) -> tuple[list[tuple[float, int, int]], float]:
    """The index of the segments, and the last timestamp."""
    segments, last = [], 0.0
    for times, lines in blocks:
        offsets = np.cumsum([0, *map(len, lines)]) + np.arange(len(lines) + 1)
        cuts = np.unique([*np.searchsorted(offsets, np.arange(0, offsets[-1], SEGMENT_BYTES)), len(lines)])
        for low, high in pairwise(cuts.tolist()):
            target.write(times[low:high].astype(_TIME).tobytes())
            target.write((offsets[low + 1 : high + 1] - offsets[low]).astype(_END).tobytes())
            segments.append(
                (float(times[low]), high - low, target.write(b"\n".join([*lines[low:high], b""])))
            )
            last = float(times[high - 1])
    return segments, last


@lru_cache(maxsize=KEPT_SEGMENTS)
def _index(stream_id: UUID) -> tuple[str, list[_Segment]]:
    stream = Stream.objects.get(pk=stream_id)
    segments, offset = [], 0
    for first, lines, size in stream.segments:
        segments.append(_Segment(first, lines, size, offset))
        offset = segments[-1].end
    return stream.key, segments


@lru_cache(maxsize=KEPT_SEGMENTS)
def _read(key: str, segment: _Segment) -> bytes:
    return read_stored_range(key, segment.offset, segment.end - segment.offset)


def _cut(key: str, segment: _Segment, start: float, end: float) -> bytes:
    content = _read(key, segment)
    times = np.frombuffer(content, _TIME, segment.lines)
    ends = np.frombuffer(content, _END, segment.lines, times.nbytes)
    text = times.nbytes + ends.nbytes
    low, high = (text + (int(ends[line - 1]) if line else 0) for line in times.searchsorted((start, end)))
    return content[low:high]

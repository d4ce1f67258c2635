"""Logfiles of the Android app GetSensorData. The package `logfile` does the work.

What writes a logfile is imported on first use, as scoring only reads.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, BinaryIO

from posiboard_scoring.formats.base import Format, Logfile, Survey, TimedLines
from posiboard_scoring.logfile.blocks import Block, DataLines, not_a_logfile, read_blocks
from posiboard_scoring.logfile.contents import Contents
from posiboard_scoring.logfile.layouts import DIALECTS
from posiboard_scoring.logfile.line_numbers import LineNumbers
from posiboard_scoring.logfile.lines import PieceKind
from posiboard_scoring.logfile.names import logfile_name
from posiboard_scoring.logfile.span import SpanFinder
from posiboard_scoring.presses import Presses
from posiboard_scoring.public_site import Span
from posiboard_scoring.track import Track

if TYPE_CHECKING:
    import pandas as pd

    from posiboard_scoring.pseudonyms import Pseudonyms

_TAGS = "|".join(DIALECTS).encode()
_ANY_LINE = re.compile(rb"(?:^|[\r\n])[ \t]*(?:%b|POSI);-?\d" % _TAGS)


@dataclass(frozen=True)
class GetSensorData(Format):
    name = "getsensordata"
    title = "a GetSensorData logfile"
    truth_in = "POSI lines"
    public_copy = "A copy with the sensor lines and the app's own header, and no landmark or other comment."
    sensor_line = re.compile(rb"(?i)\n(?:%b);\d" % _TAGS)
    landmark_line = re.compile(rb'(?i)posi"? ?[;,\t] ?"?\d')

    def recognises(self, head: bytes) -> bool:
        return bool(_ANY_LINE.search(head))

    def read(self, source: BinaryIO, name: str) -> Logfile:
        return _GetSensorDataLogfile(source, name)

    def survey(self, source: BinaryIO, *, name: str) -> Survey:
        from posiboard_scoring.logfile.publishing import survey

        return survey(source, name=name)

    def publish(
        self, source: BinaryIO, target: BinaryIO, *, name: str, approved_tags: Collection[str] = ()
    ) -> Survey:
        from posiboard_scoring.logfile.publishing import publish

        return publish(source, target, name=name, approved_tags=approved_tags)

    def with_landmarks(self, source: BinaryIO, target: BinaryIO, landmarks: Track, *, name: str) -> None:
        from posiboard_scoring.logfile.rewriting import with_landmarks

        target.write(with_landmarks(source.read(), landmarks))

    def pseudonymise(
        self, source: BinaryIO, target: BinaryIO, pseudonyms: "Pseudonyms", *, name: str
    ) -> LineNumbers:
        from posiboard_scoring.logfile.pseudonymising import pseudonymise

        return pseudonymise(source, target, pseudonyms, name)

    def lines_tagged(self, source: BinaryIO, tag: str) -> Iterator[bytes]:
        start = f"{tag};".encode()
        for block in read_blocks(source, "logfile"):
            yield from (text for text in block.unknown_texts if text.startswith(start))

    @property
    def can_stream(self) -> bool:
        return True

    def _timed_lines(self, source: BinaryIO) -> Iterator[TimedLines]:
        for block in read_blocks(source, "logfile"):
            # The unknown tags in a public copy are approved.
            others = sorted(
                [*block.of_kind(PieceKind.UNKNOWN_TAG), *block.variants], key=lambda each: each[0]
            )
            lines = block.readings_with(
                block.unknown_tagged(block.unknown_counts).merged(DataLines.of(others))
            )
            yield lines.times, lines.texts.tolist()


class _GetSensorDataLogfile(Logfile):
    def __init__(self, source: BinaryIO, file: str) -> None:
        super().__init__(logfile_name(file))
        self._contents = contents = Contents(file)
        self._blocks: list[Block] = []
        for block in read_blocks(source, file):
            contents.add(block)
            self._blocks.append(block)
        is_ground_truth_alone = "POSI" in contents.counts and not contents.damaged
        if not (contents.has_sensors or is_ground_truth_alone):
            raise not_a_logfile(file)
        self.counts = dict(contents.counts)
        self.placeholders = contents.placeholders
        self.damaged_lines = contents.damaged.count + contents.variants.count
        self.phone = contents.header.phone

    @property
    def presses(self) -> Presses:
        return self._contents.presses()

    def gnss_fixes(self) -> list[tuple[float, float]]:
        return [tuple(fix) for block in self._blocks for fix in block.gnss_fixes().tolist()]

    def _own_landmarks(self) -> Track:
        return self._contents.landmarks()

    def _span(self) -> Span | None:
        finder = SpanFinder()
        for block in self._blocks:
            finder.add(*block.sensor_times)
        return finder.span

    def _frame(self, tag: str) -> "pd.DataFrame | None":
        from posiboard_scoring.logfile.frames import sensor_frame, unknown_frame

        if tag not in self.counts:
            return None
        return (sensor_frame if tag in DIALECTS else unknown_frame)(self._blocks, tag)


FORMAT = GetSensorData()

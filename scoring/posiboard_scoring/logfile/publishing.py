"""Surveys a logfile, and writes the copy of it that teams get. Both stream, in bounded memory.

The copy is built from what is known to be harmless. Nothing gets into it by going unrecognised.
"""

import shutil
import tempfile
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from typing import IO, BinaryIO

from posiboard_scoring.logfile.approved import ApprovedLines
from posiboard_scoring.logfile.blocks import Block, not_a_logfile, read_blocks
from posiboard_scoring.logfile.contents import Contents
from posiboard_scoring.logfile.coverage import Coverage
from posiboard_scoring.logfile.landmarks import positions_in
from posiboard_scoring.logfile.layouts import DIALECTS, PADDING
from posiboard_scoring.logfile.lines import Kind, tag_of
from posiboard_scoring.logfile.recording import Fingerprinter, same_recording
from posiboard_scoring.public_site import Span
from posiboard_scoring.track import Track

__all__ = ["Survey", "publish", "same_recording", "survey"]

_MOST_BYTES_IN_MEMORY = 8 << 20


@dataclass(frozen=True)
class Survey:
    """What an organizer is told of a logfile. The landmarks, POSI's count and the notes are secret."""

    landmarks: Track
    placeholders: int
    span: Span | None
    phone: str
    #: Lines by tag, unknown tags and POSI too.
    counts: dict[str, int]
    #: Lines by unknown tag that the published copy lacks.
    held_back: dict[str, int]
    #: (start, end) of each stretch of over 60 s without a Wi-Fi scan.
    wifi_gaps: list[tuple[float, float]]
    #: (latitude, longitude) of the median GNSS fix.
    gnss_place: tuple[float, float] | None
    #: With `samples`, what `same_recording` compares.
    fingerprint: str
    samples: list[int]
    notes: list[str]


def survey(source: BinaryIO, *, name: str) -> Survey:
    """Looks at a logfile that is published as it is, so nothing is held back."""
    surveyor = _Surveyor(name)
    for _ in surveyor.read(source):
        pass
    return surveyor.survey()


def publish(source: BinaryIO, target: BinaryIO, *, name: str, approved_tags: Collection[str] = ()) -> Survey:
    """Writes the app's header and the sensor lines to `target`. After an InputError, nothing is written."""
    surveyor = _Surveyor(name)
    contents = surveyor.contents
    with _spool() as body, _spool() as approved_spool:
        approved = ApprovedLines(approved_spool)
        _copy_data(surveyor.read(source), body, approved, approved_tags)
        for line, message in approved.leaks(contents.landmarks(), surveyor.coverage.gnss_place):
            contents.refuse(line, message)
        found = surveyor.survey()
        target.write(contents.header.text)
        body.seek(0)
        shutil.copyfileobj(body, target)

    published = {*DIALECTS, *approved_tags}
    held_back = {tag: count for tag, count in found.counts.items() if tag not in published and tag != "POSI"}
    dropped = f"Comments that the app did not write are not published: {contents.added_comments}."
    return replace(found, held_back=held_back, notes=found.notes + [dropped] * bool(contents.added_comments))


def _spool() -> IO[bytes]:
    return tempfile.SpooledTemporaryFile(_MOST_BYTES_IN_MEMORY)


def _copy_data(
    blocks: Iterator[Block], body: IO[bytes], approved: ApprovedLines, tags: Collection[str]
) -> None:
    cut_last_line = b""
    for block in blocks:
        extra = [
            (line, piece) for line, piece in block.of_kind(Kind.UNKNOWN_TAG) if tag_of(piece.text) in tags
        ]
        approved.add(extra)
        body.write(b"\n".join([*block.readings_with(extra)[0].tolist(), b""]))
        # Elsewhere than at the end, a cut line could show where a landmark was pasted.
        last_reading = block.line_numbers.max(initial=0)
        if last_reading:
            cut_last_line = b""
        for line, piece in block.of_kind(Kind.CUT):
            if line > last_reading and not any(positions_in(piece.text, decimals=6)):
                cut_last_line = piece.text.rstrip(PADDING) + b"\n"
    body.write(cut_last_line)


class _Surveyor:
    def __init__(self, name: str) -> None:
        self.contents = Contents(name)
        self.coverage = Coverage()
        self._recording = Fingerprinter()

    def read(self, source: BinaryIO) -> Iterator[Block]:
        for block in read_blocks(source, self.contents.file):
            self.contents.add(block)
            self.coverage.add(block)
            self._recording.add(block)
            yield block
        if not self.contents.has_sensors:
            raise not_a_logfile(self.contents.file)

    def survey(self) -> Survey:
        contents = self.contents
        notes = {
            "Landmarks in comments are not ground truth": contents.commented_landmarks,
            "Lines that are cut, garbled or in no known layout are not read": contents.damaged,
        }
        return Survey(
            landmarks=contents.landmarks(),
            placeholders=contents.placeholders,
            span=self.coverage.span,
            phone=contents.header.phone,
            counts=dict(contents.counts),
            held_back={},
            wifi_gaps=self.coverage.wifi_gaps,
            gnss_place=self.coverage.gnss_place,
            fingerprint=self._recording.fingerprint,
            samples=self._recording.samples,
            notes=[f"{note}: {lines}." for note, lines in notes.items() if lines],
        )

"""Surveys a logfile, and writes the copy of it that teams get. Both stream, in bounded memory.

The copy is built from what is known to be harmless. Nothing gets into it by going unrecognised.
"""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial
from typing import IO, BinaryIO

import numpy as np

from posiboard_scoring.formats.base import Survey
from posiboard_scoring.logfile.approved import ApprovedLines
from posiboard_scoring.logfile.blocks import Block, DataLines, not_a_logfile, read_blocks
from posiboard_scoring.logfile.chunks import spool
from posiboard_scoring.logfile.contents import Contents
from posiboard_scoring.logfile.coverage import Coverage
from posiboard_scoring.logfile.layouts import DIALECTS, LAYOUTS
from posiboard_scoring.logfile.lines import Piece, PieceKind, tag_of
from posiboard_scoring.logfile.pseudonymising import IDENTIFIERS, without_identifiers
from posiboard_scoring.logfile.recording import Fingerprinter, same_recording

__all__ = ["Survey", "publish", "same_recording", "survey"]


def survey(source: BinaryIO, *, name: str) -> Survey:
    """Survey a logfile that is published as it is, with nothing held back."""
    surveyor = _Surveyor(name)
    for _ in surveyor.read(source):
        pass
    return surveyor.survey()


def publish(source: BinaryIO, target: BinaryIO, *, name: str, approved_tags: Collection[str] = ()) -> Survey:
    """Writes the app's header and the sensor lines to `target`. After an InputError, nothing is written."""
    surveyor = _Surveyor(name)
    contents = surveyor.contents
    with spool() as body, spool() as approved_spool:
        approved = ApprovedLines(approved_spool)
        _copy_data(surveyor.read(source), body, approved, approved_tags)
        for line, message in approved.leaks(contents, surveyor.coverage.gnss_place):
            contents.refuse(line, message)
        found = surveyor.survey()
        target.write(contents.header.text)
        body.seek(0)
        shutil.copyfileobj(body, target)

    published = {*DIALECTS, *approved_tags}
    held_back = {tag: count for tag, count in found.counts.items() if tag not in published and tag != "POSI"}
    dropped = f"Comments that the app did not write are not published: {contents.added_comments}."
    return replace(found, held_back=held_back, notes=found.notes + [dropped] * bool(contents.added_comments))


def _copy_data(
    blocks: Iterator[Block], body: IO[bytes], approved: ApprovedLines, tags: Collection[str]
) -> None:
    waiting: list[tuple[int, Piece]] = []
    for block in blocks:
        irregular, waiting = _fit_to_publish(block, waiting, tags)
        extra = block.unknown_tagged(tags).merged(DataLines.of(irregular))
        approved.add(extra)
        body.write(b"\n".join([*block.readings_with(extra).texts.tolist(), b""]))
    approved.add(DataLines.of(waiting))
    body.writelines(piece.text + b"\n" for _, piece in waiting)


def _fit_to_publish(
    block: Block, waiting: list[tuple[int, Piece]], tags: Collection[str]
) -> tuple[list[tuple[int, Piece]], list[tuple[int, Piece]]]:
    """The irregular lines to publish, and apart from them a last variant that the next block decides on.

    A variant that an unreadable line follows is half a reading, and would show where a landmark was pasted.
    """
    if not (waiting or block.of_kind(PieceKind.VARIANT) or tags):
        return [], []
    others = [
        each
        for each in (*waiting, *block.irregular)
        if each[1].kind not in (PieceKind.LANDMARK, PieceKind.COMMENT)
    ]
    plain = np.sort(np.append(block.line_numbers, block.unknown_line_numbers))
    plain_before = np.searchsorted(plain, [line for line, _ in others], side="right").tolist()
    fit: list[tuple[int, Piece]] = []
    for at, (line, piece) in enumerate(others):
        if piece.kind is PieceKind.VARIANT:
            if at + 1 == len(others):
                if plain_before[at] == len(plain):
                    return fit, [(line, piece)]
            elif others[at + 1][1].kind is PieceKind.UNREADABLE and plain_before[at] == plain_before[at + 1]:
                continue
        if piece.kind is PieceKind.VARIANT or (
            piece.kind is PieceKind.UNKNOWN_TAG and tag_of(piece.text) in tags
        ):
            fit.append((line, piece))
    return fit, []


def _values_of(line: bytes) -> bytes:
    return line.split(b";", 3)[3]


class _Surveyor:
    def __init__(self, name: str) -> None:
        self.contents = Contents(name)
        self.coverage = Coverage()
        self._recording = Fingerprinter()

    def read(self, source: BinaryIO) -> Iterator[Block]:
        for block in read_blocks(source, self.contents.file):
            self.contents.add(block)
            self.coverage.add_readings(*block.sensor_times)
            self.coverage.add_wifi(block.times[np.isin(block.layouts, DIALECTS["WIFI"])])
            self.coverage.add_fixes(block.gnss_fixes())
            readings = block.readings_with(DataLines.of(block.variants)).texts
            self._recording.add_to_digest(b"\n".join([*readings.tolist(), b""]))
            self._sample(block)
            yield block
        if not self.contents.has_sensors:
            raise not_a_logfile(self.contents.file)

    def _sample(self, block: Block) -> None:
        """Sample what pseudonymising keeps: the inertial lines, or else the times and signal strengths."""
        lines = {LAYOUTS[place]: block.of_layout(place) for place in np.unique(block.layouts).tolist()}
        telling = [each.tag for each in lines if self._recording.add_samples(lines[each], _values_of)]
        if "ACCE" not in telling:
            for layout in lines.keys() & IDENTIFIERS.keys():
                self._recording.add_samples(lines[layout], _values_of, partial(without_identifiers, layout))

    def survey(self) -> Survey:
        contents = self.contents
        notes = {
            "Landmarks in comments are not ground truth": contents.commented_landmarks,
            "Sensor lines that are cut or in no known layout are not read": contents.variants,
            "Garbled lines are not read, nor copied from an evaluation logfile": contents.damaged,
        }
        return Survey(
            landmarks=contents.landmarks(),
            placeholders=contents.placeholders,
            span=self.coverage.span,
            phone=contents.header.phone,
            counts=dict(contents.counts),
            wifi_gaps=self.coverage.wifi_gaps,
            gnss_place=self.coverage.gnss_place,
            fingerprint=self._recording.fingerprint,
            samples=self._recording.samples,
            notes=[f"{note}: {lines}." for note, lines in notes.items() if lines] + self.coverage.notes,
        )

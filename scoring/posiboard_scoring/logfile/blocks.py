"""Sorts a logfile's lines by what they are, a block at a time and at the speed of NumPy."""

import codecs
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import BinaryIO

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from posiboard_scoring.errors import InputError, Problem, TooLargeError
from posiboard_scoring.logfile.layouts import DIALECTS, LAYOUTS, MAC, PADDING
from posiboard_scoring.logfile.lines import Kind, Piece, pieces_of, time_of
from posiboard_scoring.track import Flags, Floats, Integers

BLOCK_BYTES = 1 << 20
MOST_LINE_BYTES = 1 << 16

_TAG_BYTES = 5
_TIME_BYTES = 12
_NOT_A_READING = -1
# A carriage return ends a line everywhere but inside a network's name.
_CARRIAGE_RETURN = re.compile(rb"(WIFI;[\d.,]++;[\d.,]++;[^;\n]{0,96}+;" + MAC + rb")|\r")


@dataclass(frozen=True)
class Block:
    """Consecutive lines of a logfile."""

    #: The sensors' readings, in the order of the file and without line endings.
    readings: NDArray[np.object_]
    #: For each reading, its place in LAYOUTS.
    layouts: Integers
    #: For each reading, its line in the file.
    line_numbers: Integers
    #: Everything else, each with its line in the file.
    others: list[tuple[int, Piece]]

    def of_layout(self, place: int) -> list[bytes]:
        lines: list[bytes] = self.readings[self.layouts == place].tolist()
        return lines

    def of_kind(self, kind: Kind) -> list[tuple[int, Piece]]:
        return [(line, piece) for line, piece in self.others if piece.kind is kind]

    def readings_with(self, others: Sequence[tuple[int, Piece]]) -> tuple[NDArray[np.object_], Floats]:
        """The readings and some of the other lines, in the order of the file, with their timestamps."""
        places = np.searchsorted(self.line_numbers, [line for line, _ in others], side="right")
        texts = np.array([piece.text for _, piece in others], dtype=object)
        times = [time_of(text) for text in texts]
        return np.insert(self.readings, places, texts), np.insert(self.times, places, times)

    @cached_property
    def times(self) -> Floats:
        """The app timestamp of each reading."""
        width = _TAG_BYTES + _TIME_BYTES
        heads = self.readings.astype(f"S{width}").view(np.uint8).reshape(-1, width)
        digits, scale = np.zeros(len(heads)), np.ones(len(heads))
        reading, past_point, finished = (np.full(len(heads), each) for each in (True, False, False))
        for column in np.ascontiguousarray(heads[:, _TAG_BYTES:].T):
            digit = column - np.uint8(ord("0"))
            is_digit = reading & (digit < 10)
            is_point = reading & ((column == ord(".")) | (column == ord(",")))
            finished |= reading & (column == ord(";"))
            digits = np.where(is_digit, digits * 10 + digit, digits)
            scale[is_digit & past_point] *= 10
            past_point |= is_point
            reading = is_digit | is_point
            if not reading.any():
                break
        times = digits / scale
        times[~finished] = [time_of(line) for line in self.readings[~finished]]
        return times


def read_blocks(source: BinaryIO, name: str) -> Iterator[Block]:
    line_number, rest = 1, b""
    for chunk in _chunks(source, name):
        data = rest + chunk
        # A carriage return at the very end may be the first half of a line ending.
        end = data.rfind(b"\n") + 1 or data.rfind(b"\r", 0, -1) + 1
        if len(data) - end > MOST_LINE_BYTES:
            end = max(end, data.rfind(b"\r", 0, -1) + 1)
        text, rest = _with_line_feeds(data[:end]), data[end:]
        if text:
            yield _block(text, line_number, name)
            line_number += text.count(b"\n")
        if len(rest) > MOST_LINE_BYTES:
            raise _too_long(name, line_number)
    if rest:
        yield _block(_with_line_feeds(rest + b"\n"), line_number, name)


def _chunks(source: BinaryIO, name: str) -> Iterator[bytes]:
    """The file's bytes. They stay bytes, as a network's name may be in any encoding or none."""
    first = source.read(BLOCK_BYTES)
    chunks = chain([first], iter(lambda: source.read(BLOCK_BYTES), b""))
    if first.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return (text.encode() for text in codecs.iterdecode(chunks, "utf-16", errors="replace"))
    # An archive that is not compressed holds whole sensor lines, so these cannot be left to tell.
    if b"\x00" in first[:128].rstrip(b"\x00") or first[257:262] == b"ustar":
        raise not_a_logfile(name)
    return chunks


def not_a_logfile(name: str) -> InputError:
    message = (
        "This is not a GetSensorData logfile, which is plain text with sensor lines such as "
        "ACCE;0.012;900.000;0.1;6.4;7.2;3."
    )
    return InputError(Problem(message, name))


def _with_line_feeds(text: bytes) -> bytes:
    if b"\r" in text:
        text = text.replace(b"\r\n", b"\n")
    if b"\r" in text:
        text = _CARRIAGE_RETURN.sub(lambda match: match[1] or b"\n", text)
    return text


def _too_long(name: str, line_number: int) -> TooLargeError:
    message = f"The line is longer than {MOST_LINE_BYTES:,} bytes, so this is not a GetSensorData logfile."
    return TooLargeError(Problem(message, name, line_number))


def _block(text: bytes, first_line: int, name: str) -> Block:
    lines = np.array(text.split(b"\n")[:-1], dtype=object)
    data = np.frombuffer(text + bytes(8), dtype=np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    starts = np.concatenate(([0], ends[:-1] + 1))
    lengths = ends - starts
    if lengths.max() > MOST_LINE_BYTES:
        raise _too_long(name, first_line + int(np.argmax(lengths > MOST_LINE_BYTES)))

    layouts = _plain_layouts(data, starts, lengths, lines)
    others: list[tuple[int, Piece]] = []
    unglued: list[tuple[int, Piece]] = []
    glued_rows = []
    for row in np.flatnonzero((layouts == _NOT_A_READING) & (lengths > 0)).tolist():
        pieces = pieces_of(lines[row])
        if len(pieces) > 1:
            glued_rows.append(row)
        for piece in pieces:
            (unglued if piece.kind is Kind.READING else others).append((row, piece))

    rows = np.flatnonzero(layouts != _NOT_A_READING)
    readings, layouts = lines[rows], layouts[rows]
    if unglued:
        places = np.searchsorted(rows, [row for row, _ in unglued])
        readings = np.insert(readings, places, np.array([piece.text for _, piece in unglued], dtype=object))
        layouts = np.insert(layouts, places, [piece.layout for _, piece in unglued])
        rows = np.insert(rows, places, [row for row, _ in unglued])
        _pad_like_the_rest(readings, layouts, np.isin(rows, glued_rows))
    return Block(readings, layouts, rows + first_line, [(row + first_line, piece) for row, piece in others])


def _pad_like_the_rest(readings: NDArray[np.object_], layouts: Integers, glued: Flags) -> None:
    """A reading that ended unlike its neighbours would show where a landmark was glued to it."""
    for place in np.unique(layouts[glued]):
        model = next(iter(readings[(layouts == place) & ~glued]), b"")
        padding = model[len(model.rstrip(PADDING)) :]
        for row in np.flatnonzero((layouts == place) & glued):
            readings[row] = readings[row].rstrip(PADDING) + padding


def _plain_layouts(
    data: NDArray[np.uint8], starts: Integers, lengths: Integers, lines: NDArray[np.object_]
) -> Integers:
    """The layout of each line that is just as the app writes it, which leaves no room for a landmark."""

    def count(flags: Flags) -> NDArray[np.uint8]:
        return np.add.reduceat(flags[:-8].view(np.uint8), starts, dtype=np.uint8)

    heads = sliding_window_view(data, 8)[starts].view("<u8")[:, 0] & np.uint64((1 << 8 * _TAG_BYTES) - 1)
    separators = count(data == ord(";"))
    # Commas, minus signs, points, slashes and digits are neighbours in ASCII.
    points = count((data | 2) == ord("."))
    foreign = count((data - np.uint8(ord(",")) > ord("9") - ord(",")) | (data == ord("/"))) - separators

    # The counts are bytes, so they hold for short lines only.
    is_candidate = (lengths < 255) & (data[starts + _TAG_BYTES] - np.uint8(ord("0")) < 10)

    layouts = np.full(len(starts), _NOT_A_READING)
    for tag, places in DIALECTS.items():
        rows = np.flatnonzero((heads == int.from_bytes(f"{tag};".encode(), "little")) & is_candidate)
        for place in places if len(rows) else ():
            layout = LAYOUTS[place]
            fit = rows[separators[rows] == len(layout.columns)]
            if layout.is_numeric:
                letters_and_newline = sum(map(str.isalpha, tag)) + 1
                decimals = len(layout.columns) - len(layout.whole_columns)
                fit = fit[(foreign[fit] == letters_and_newline) & (points[fit] == decimals)]
            else:
                fit = fit[np.fromiter(map(layout.plain_pattern.fullmatch, lines[fit]), bool, len(fit))]
            layouts[fit] = place
    return layouts

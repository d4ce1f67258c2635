"""Sorts a logfile's lines by what they are, a block at a time and at the speed of NumPy."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter
from typing import BinaryIO, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from posiboard_scoring.arrays import Flags, Floats, Integers
from posiboard_scoring.errors import InputError, Problem
from posiboard_scoring.logfile.chunks import Chunk, is_archive, read_chunks
from posiboard_scoring.logfile.layouts import DIALECTS, LAYOUTS, MAC, PADDING
from posiboard_scoring.logfile.lines import Piece, PieceKind, pieces_of, plainly_unknown, time_of

_TAG_BYTES = 5
_TIME_BYTES = 12
_NOT_A_READING = -1
#: A carriage return ends a line everywhere but inside a network's name.
NAME_WITH_CARRIAGE_RETURN = rb"WIFI;[\d.,]++;[\d.,]++;(?:[^\r\n]|\r(?!\w{4};\d+[.,])){0,96}?;" + MAC
_CARRIAGE_RETURN = re.compile(rb"(%b)|\r" % NAME_WITH_CARRIAGE_RETURN)


class DataLines(NamedTuple):
    """Lines of a logfile, with their numbers in the file and their timestamps."""

    numbers: Integers
    texts: NDArray[np.object_]
    times: Floats

    @classmethod
    def of(cls, pieces: Sequence[tuple[int, Piece]]) -> "DataLines":
        texts = np.array([piece.text for _, piece in pieces], dtype=object)
        numbers = np.array([line for line, _ in pieces], dtype=np.int64)
        return cls(numbers, texts, np.array([time_of(text) for text in texts], dtype=np.float64))

    def merged(self, others: "DataLines") -> "DataLines":
        """Both in the order of the file. On one line, these come first."""
        if not len(others.numbers):
            return self
        places = np.searchsorted(self.numbers, others.numbers, side="right")
        return DataLines(*(np.insert(own, places, more) for own, more in zip(self, others, strict=True)))


@dataclass(frozen=True)
class Block:
    """Consecutive lines of a logfile."""

    #: The sensors' readings, in the order of the file and without line endings.
    readings: NDArray[np.object_]
    #: For each reading, its place in LAYOUTS.
    layouts: Integers
    #: For each reading, its line in the file.
    line_numbers: Integers
    #: The lines that plainly have an unknown tag, and their lines in the file.
    unknown: list[bytes]
    unknown_line_numbers: Integers
    #: Everything else, each with its line in the file.
    irregular: list[tuple[int, Piece]]

    @cached_property
    def others(self) -> list[tuple[int, Piece]]:
        """All but the readings, in the order of the file."""
        pieces = (Piece(PieceKind.UNKNOWN_TAG, text) for text in self.unknown)
        unknown = zip(self.unknown_line_numbers.tolist(), pieces, strict=True)
        return sorted([*self.irregular, *unknown], key=itemgetter(0))

    @cached_property
    def unknown_counts(self) -> dict[str, int]:
        """The number of lines with each unknown tag."""
        counts = Counter([text.partition(b";")[0] for text in self.unknown])
        return {tag.decode(): count for tag, count in counts.items()}

    @property
    def unknown_texts(self) -> list[bytes]:
        """All lines with an unknown tag, plain or not, in the order of the file."""
        found = [(line, piece.text) for line, piece in self.irregular if piece.kind is PieceKind.UNKNOWN_TAG]
        places = np.searchsorted(self.unknown_line_numbers, [line for line, _ in found])
        texts = np.array([text for _, text in found], dtype=object)
        merged: list[bytes] = np.insert(np.array(self.unknown, dtype=object), places, texts).tolist()
        return merged

    def of_layout(self, place: int) -> list[bytes]:
        lines: list[bytes] = self.readings[self.layouts == place].tolist()
        return lines

    def gnss_fixes(self) -> Floats:
        """Rows of latitude and longitude, without pandas: scoring reads the values of no other sensor."""
        (place,) = DIALECTS["GNSS"]
        fields = (line.replace(b",", b".").split(b";", 5)[3:5] for line in self.of_layout(place))
        return np.array([(float(latitude), float(longitude)) for latitude, longitude in fields]).reshape(
            -1, 2
        )

    def of_kind(self, kind: PieceKind) -> list[tuple[int, Piece]]:
        """Among the irregular lines."""
        return [(line, piece) for line, piece in self.irregular if piece.kind is kind]

    def unknown_tagged(self, tags: Collection[str]) -> DataLines:
        """The lines that plainly have one of these unknown tags."""
        starts = tuple(f"{tag};".encode() for tag in tags)
        rows = np.flatnonzero([text.startswith(starts) for text in self.unknown] if tags else [])
        texts = np.array(self.unknown if tags else [], dtype=object)[rows]
        times = [float(text.split(b";", 2)[1].replace(b",", b".")) for text in texts.tolist()]
        return DataLines(self.unknown_line_numbers[rows], texts, np.array(times))

    def readings_with(self, others: DataLines) -> DataLines:
        return DataLines(self.line_numbers, self.readings, self.times).merged(others)

    @property
    def variants(self) -> list[tuple[int, Piece]]:
        """The lines of another app's layout. A lone one is a line that was cut, anywhere."""
        found = self.of_kind(PieceKind.VARIANT)
        return found if len(found) > 1 else []

    @property
    def sensor_times(self) -> tuple[Floats, Integers]:
        """The timestamps of the readings and the variants, and their lines in the file."""
        variants = DataLines.of(self.variants)
        return np.append(self.times, variants.times), np.append(self.line_numbers, variants.numbers)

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
    paddings: dict[int, bytes] = {}
    for chunk in read_chunks(source, name, "a GetSensorData logfile", _with_line_feeds):
        if chunk.first_line == 1 and is_archive(chunk.data[:512].tobytes()):
            raise not_a_logfile(name)
        yield _block(chunk.lines, _plain_layouts(chunk), chunk.first_line, paddings)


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


def _block(
    lines: NDArray[np.object_], layouts: Integers, first_line: int, paddings: dict[int, bytes]
) -> Block:
    others: list[tuple[int, Piece]] = []
    unglued: list[tuple[int, Piece]] = []
    glued_rows = []
    rest = np.flatnonzero(layouts == _NOT_A_READING)
    is_unknown = np.array(plainly_unknown(lines[rest].tolist()), dtype=bool)
    for row in rest[~is_unknown].tolist():
        pieces = pieces_of(lines[row])
        if len(pieces) > 1:
            glued_rows.append(row)
        for piece in pieces:
            (unglued if piece.kind is PieceKind.READING else others).append((row, piece))

    rows = np.flatnonzero(layouts != _NOT_A_READING)
    readings, layouts = lines[rows], layouts[rows]
    if unglued:
        places = np.searchsorted(rows, [row for row, _ in unglued])
        readings = np.insert(readings, places, np.array([piece.text for _, piece in unglued], dtype=object))
        layouts = np.insert(layouts, places, [piece.layout for _, piece in unglued])
        rows = np.insert(rows, places, [row for row, _ in unglued])
        _pad_like_the_rest(readings, layouts, np.isin(rows, glued_rows), paddings)
    unknown, irregular = rest[is_unknown], [(row + first_line, piece) for row, piece in others]
    return Block(
        readings, layouts, rows + first_line, lines[unknown].tolist(), unknown + first_line, irregular
    )


def _pad_like_the_rest(
    readings: NDArray[np.object_], layouts: Integers, glued: Flags, paddings: dict[int, bytes]
) -> None:
    """End a reading like its neighbours, or the difference would show where a landmark was glued to it."""
    places, first_rows = np.unique(layouts[~glued], return_index=True)
    for place, model in zip(places.tolist(), readings[~glued][first_rows], strict=True):
        paddings[place] = model[len(model.rstrip(PADDING)) :]
    for row in np.flatnonzero(glued):
        readings[row] = readings[row].rstrip(PADDING) + paddings.get(layouts[row], b"")


def _plain_layouts(chunk: Chunk) -> Integers:
    """The layout of each line that is just as the app writes it, which leaves no room for a landmark."""
    data, bounds, lines, count = chunk.data, chunk.bounds, chunk.lines, chunk.count
    starts = bounds[:-1]
    heads = sliding_window_view(data, 8)[starts].view("<u8")[:, 0] & np.uint64((1 << 8 * _TAG_BYTES) - 1)
    separators = count(data == ord(";"))
    # Commas, minus signs, points, slashes and digits are neighbours in ASCII.
    points = count((data | 2) == ord("."))
    foreign = count((data - np.uint8(ord(",")) > ord("9") - ord(",")) | (data == ord("/"))) - separators

    # The counts are bytes, so they hold for short lines only.
    is_candidate = (np.diff(bounds) < 256) & (data[starts + _TAG_BYTES] - np.uint8(ord("0")) < 10)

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

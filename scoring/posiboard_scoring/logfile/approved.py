"""Checks that lines of approved tags and unknown layouts do not give the landmarks away in another form."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from typing import IO

import numpy as np

from posiboard_scoring.arrays import Floats
from posiboard_scoring.logfile.blocks import DataLines
from posiboard_scoring.logfile.contents import Contents
from posiboard_scoring.logfile.landmarks import (
    SURVEYED_DECIMALS,
    has_surveyed_position,
    positions_in,
    suspicion,
)
from posiboard_scoring.logfile.layouts import DIALECTS
from posiboard_scoring.logfile.lines import tag_of
from posiboard_scoring.track import Track

#: About 200 m.
_MARGIN_DEGREES = 0.002
_MOST_DEGREES_TO_SPELL_OUT = 0.5


class ApprovedLines:
    """Keeps the lines in a file, because the landmarks are known only at the end of the logfile."""

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool, self._batches = spool, 0

    def add(self, lines: DataLines) -> None:
        if len(lines.numbers):
            text = np.frombuffer(b"\n".join([*lines.texts.tolist(), b""]), np.uint8)
            for array in (lines.numbers, lines.times, text):
                np.save(self._spool, array)
            self._batches += 1

    def _suspects(self, pattern: re.Pattern[bytes], times: Floats) -> Iterator[tuple[int, bytes, bool]]:
        """The lines that match or are at one of the times: their number, their text, and if they are."""
        self._spool.seek(0)
        for _ in range(self._batches):
            numbers, own_times, data = (np.load(self._spool) for _ in range(3))
            text, starts = data.tobytes(), np.append(0, np.flatnonzero(data == ord("\n")) + 1)
            is_timely = np.isin(np.round(own_times, 3), times)
            matching = np.searchsorted(
                starts, [each.start() for each in pattern.finditer(text.replace(b",", b"."))], side="right"
            )
            for row in np.union1d(matching - 1, np.flatnonzero(is_timely)).tolist():
                yield int(numbers[row]), text[starts[row] : starts[row + 1]], is_timely[row]

    def leaks(self, contents: Contents, gnss_place: tuple[float, float] | None) -> Iterator[tuple[int, str]]:
        """Line numbers, each with what is wrong there."""
        landmarks = contents.landmarks()
        site = _LandmarkArea(landmarks, gnss_place)
        at_landmarks, first_lines = Counter[str](), dict[str, int]()
        for number, text, is_at_landmark in self._suspects(site.latitudes, np.round(landmarks.time, 3)):
            tag = tag_of(text)
            if tag in DIALECTS:
                # A GNSS fix is allowed to be near the landmarks.
                if site.is_named_in(text.split(b";", 5)[-1] if tag == "GNSS" else text):
                    yield number, suspicion(text.rstrip())
            elif site.is_named_in(text):
                yield number, f"This {tag} line holds what may be a landmark's position. {_remedy(tag)}"
            elif is_at_landmark:
                at_landmarks[tag] += 1
                first_lines.setdefault(tag, number)
        for tag, count in at_landmarks.items():
            if count * 2 > contents.counts[tag]:
                yield first_lines[tag], f"The {tag} lines give away the landmarks' times. {_remedy(tag)}"


def _remedy(tag: str) -> str:
    return f"Keep {tag} held back, or remove such lines."


class _LandmarkArea:
    def __init__(self, landmarks: Track, gnss_place: tuple[float, float] | None) -> None:
        places = list(zip(landmarks.latitude.tolist(), landmarks.longitude.tolist(), strict=True))
        places += [gnss_place] if gnss_place else []
        self._bounds = [
            (min(axis) - _MARGIN_DEGREES, max(axis) + _MARGIN_DEGREES) for axis in zip(*places, strict=True)
        ]

    @property
    def latitudes(self) -> re.Pattern[bytes]:
        """Text that every line has for which `is_named_in` holds, and that is quick to search for.

        It takes a text with decimal points, and starts at one, as digits are too common to start from.
        """
        low, high = self._bounds[0] if self._bounds else (-90, 90)
        if high - low > _MOST_DEGREES_TO_SPELL_OUT:
            return re.compile(rb"\.\d{%d}" % (4 if self._bounds else SURVEYED_DECIMALS))
        hundredths = range(math.floor(low * 100) - 1, math.ceil(high * 100) + 2)
        return re.compile(
            b"|".join(rb"\.%02d(?<=%d...)" % divmod(abs(each), 100)[::-1] for each in hundredths)
        )

    def is_named_in(self, text: bytes) -> bool:
        if not self._bounds:
            return has_surveyed_position(text)
        return any(self._holds(pair) or self._holds(pair[::-1]) for pair in positions_in(text))

    def _holds(self, place: tuple[float, float]) -> bool:
        return all(low <= value <= high for value, (low, high) in zip(place, self._bounds, strict=True))

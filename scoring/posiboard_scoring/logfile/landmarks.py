"""What a landmark is, and what may be one. The reader and the publisher both go by this."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from posiboard_scoring.logfile.layouts import MAC, NUMBER
from posiboard_scoring.track import Track

EXPECTED = "POSI;time;counter;latitude;longitude;floor;building"

#: About a centimetre: what a surveyed position has, and a sensor's value seldom.
SURVEYED_DECIMALS = 7

_GAP = rb"[;,:|\s\"']{1,20}+"
_DEGREES = rb"[-+]?(?<!\d)\d{1,3}[.,]\d{4,20}+"
_WHOLE = rb"[-+]?\d{1,9}+(?![.\d]|,\d++;)"

#: Where a landmark starts. Followed by an address, POSI is the name of a network.
START = rb"(?i:posi)(?=" + _GAP + rb"(?!" + MAC + rb")[-+]?\d)"

_TAG = re.compile(rb"(?i:posi)(?![A-Za-z])[;,:\s\"']*")
_START = re.compile(START)
_NUMBER = re.compile(NUMBER)
_PAIR = re.compile(rb"(?<![-+])(?=(" + _DEGREES + rb")[^\d\n]{1,20}?(" + _DEGREES + rb"))")
_POSITION = rb"(" + _DEGREES + rb")" + _GAP + rb"(" + _DEGREES + rb")"
_FORMS = (
    re.compile(_POSITION + _GAP + _WHOLE + _GAP + _WHOLE),
    re.compile(rb"\d[;|\s]{1,20}+\d{1,4}" + _GAP + _POSITION + _GAP + _WHOLE),
)


class LandmarkLine(NamedTuple):
    time: float
    latitude: float
    longitude: float
    floor: int
    building: int

    @property
    def is_placeholder(self) -> bool:
        """Whether the position is all zeros, which the app writes for it to be filled in later."""
        return self.latitude == 0 and self.longitude == 0


def track_of(landmarks: Sequence[LandmarkLine]) -> Track:
    return Track.of(*([each[column] for each in landmarks] for column in range(len(LandmarkLine._fields))))


def is_tagged(text: bytes) -> bool:
    """Whether the text begins as a landmark does."""
    return bool(_TAG.match(text))


def parse_landmark(text: bytes) -> LandmarkLine:
    """The landmark of a tagged line. A ValueError says why there is none."""
    fields = _fields(_TAG.sub(b"", text, count=1))
    for field in fields:
        if not _NUMBER.fullmatch(field):
            raise ValueError(f"{shown(field)} is not a number" if field else "a field is empty")
    if len(fields) not in (5, 6):
        raise ValueError(f"it has {len(fields)} values after its tag")
    time = number(fields[0])
    latitude, longitude, floor, building = map(number, fields[-4:])
    if len(fields) == 5 and fields[1].isdigit() and latitude:
        raise ValueError("it has a counter, and then a value too few")
    if len(fields) == 6 and not (number(fields[1]).is_integer() and abs(number(fields[1])) < 1e18):
        raise ValueError(f"its counter, {shown(fields[1])}, is not a whole number")
    if not all(each.is_integer() and abs(each) < 1e9 for each in (floor, building)):
        raise ValueError("its floor and building must be whole numbers")
    if abs(latitude) > 90 or abs(longitude) > 180:
        raise ValueError(f"{latitude:g}, {longitude:g} is not a latitude and a longitude in degrees")
    return LandmarkLine(time, latitude, longitude, int(floor), int(building))


def counter_of(text: bytes) -> int | None:
    """The counter of a line that `parse_landmark` can read."""
    fields = _fields(_TAG.sub(b"", text, count=1))
    return int(number(fields[1])) if len(fields) == 6 else None


def _fields(text: bytes) -> list[bytes]:
    text = text.replace("\N{MINUS SIGN}".encode(), b"-").replace("\N{NO-BREAK SPACE}".encode(), b" ")
    text = text.replace(b'"', b"").strip(b";, \t'")
    fields = [field.strip() for field in re.split(rb"; *\t?|\t", text)]
    # With all its fields apart already, a line's commas are decimal commas.
    return fields if len(fields) >= 5 else re.split(rb" *[;,]\s*|\s+", text)


def may_hold_landmark(text: bytes) -> bool:
    """Whether a landmark's tag, or its run of values under any tag or none, is anywhere in the text."""
    return bool(_START.search(text)) or has_landmark_values(text)


def has_landmark_values(text: bytes) -> bool:
    pairs = (match.groups() for form in _FORMS for match in form.finditer(text))
    return any(_is_position(number(first), number(second)) for first, second in pairs)


def suspicion(text: bytes) -> str:
    return (
        f"{shown(text)} may be a landmark, but cannot be read as one. "
        f"Write it on a line of its own as {EXPECTED}, or remove it."
    )


def is_mistyped_tag(tag: bytes) -> bool:
    """Whether a tag is one typo away from POSI."""
    typed = tag.upper()
    slips = rb".?POSI.?|.?OSI|P.?SI|PO.?I|POS.?|P.OSI|PO.SI|POS.I"
    return sorted(typed) == sorted(b"POSI") or bool(re.fullmatch(slips, typed))


def positions_in(text: bytes, decimals: int = 4) -> Iterator[tuple[float, float]]:
    """Neighbouring numbers that are precise and small enough to be degrees, in either order."""
    for match in _PAIR.finditer(text):
        first, second = map(number, match.groups())
        precision = min(len(re.split(rb"[.,]", each)[1]) for each in match.groups())
        if precision >= decimals and _is_position(first, second):
            yield first, second


def has_surveyed_position(text: bytes) -> bool:
    return any(max(map(abs, pair)) > 1 for pair in positions_in(text, SURVEYED_DECIMALS))


def _is_position(first: float, second: float) -> bool:
    return min(abs(first), abs(second)) <= 90 and max(abs(first), abs(second)) <= 180


def number(field: bytes) -> float:
    return float(field.replace(b",", b"."))


def shown(text: bytes) -> str:
    """The start of some bytes, quoted for a message."""
    return repr(text[:60].decode(errors="replace") + ("..." if len(text) > 60 else ""))

"""The formats by name, and which of them a file is in."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from itertools import chain
from typing import Any, BinaryIO, Final

from posiboard_scoring.coordinates import Coordinates
from posiboard_scoring.errors import InputError, Problem, raise_if_any
from posiboard_scoring.formats import FORMAT_NAMES
from posiboard_scoring.formats.base import Format
from posiboard_scoring.logfile.chunks import as_utf8, is_archive
from posiboard_scoring.rules import Rules
from posiboard_scoring.track import Track


class _Formats(Mapping[str, Format]):
    """Each is imported when first asked for, as a command needs only one."""

    def __getitem__(self, name: str) -> Format:
        if name not in FORMAT_NAMES:
            raise KeyError(name)
        format: Format = import_module(f"posiboard_scoring.formats.{name}").FORMAT
        return format

    def __iter__(self) -> Iterator[str]:
        return iter(FORMAT_NAMES)

    def __len__(self) -> int:
        return len(FORMAT_NAMES)


FORMATS: Final = _Formats()
DEFAULT_FORMAT: Final = FORMATS[FORMAT_NAMES[0]]

_SHORT_HEAD_BYTES, _HEAD_BYTES = 4_000, 200_000


def format_named(name: str, options: Mapping[str, Any] | None = None) -> Format:
    if name not in FORMATS:
        raise InputError(f"there is no format named {name!r}; choose one of {', '.join(FORMATS)}")
    known = [option.name for option in FORMATS[name].options]
    raise_if_any(
        f"the format {name} has no option {key!r}; it has {', '.join(known) or 'none'}"
        for key in options or {}
        if key not in known
    )
    return type(FORMATS[name])(**options or {})


def format_under(rules: Rules) -> Format:
    return format_named(rules.format, rules.format_options)


def recognise(source: BinaryIO, likely: Format = DEFAULT_FORMAT) -> Format | None:
    """The format that a file looks like. The file is left at its start."""
    head = as_utf8(source.read(_HEAD_BYTES))
    source.seek(0)
    if is_archive(head):
        return None
    # The first lines nearly always tell, and searching a long head for every other format takes time.
    found = (
        each
        for size in (_SHORT_HEAD_BYTES, None)
        for each in chain([likely], FORMATS.values())
        if each.recognises(head[:size])
    )
    return next(found, None)


def require_format(expected: Format, source: BinaryIO, name: str) -> None:
    """Refuses a file that is plainly not of the expected format. The file is left at its start."""
    if not refuse_another_format(expected, source, name) and expected.is_interpreted:
        # The format's own reader says best what is wrong.
        expected.survey(source, name=name)
        source.seek(0)


def refuse_another_format(expected: Format, source: BinaryIO, name: str) -> bool:
    """Names the format that the file looks like instead. Returns whether it looks like the expected one."""
    found = recognise(source, expected)
    if found and found is not expected and (expected.is_interpreted or _holds_landmarks(found, source, name)):
        cause = (
            f"This looks like {found.title} (format {found.name}), "
            f"but the competition's format is {expected.name}."
        )
        raise InputError(Problem(cause, name))
    return found is expected


def require_coordinates(landmarks: Track, coordinates: Coordinates, name: str) -> None:
    """A format decides what a recording's own landmarks are written in, whatever the rules say."""
    if len(landmarks) and landmarks.coordinates.name != coordinates.name:
        cause = (
            f"Its landmarks are in {landmarks.coordinates.title}, but the rules are in {coordinates.title}. "
            "Change the coordinates, or give its ground truth in a GT_ file."
        )
        raise InputError(Problem(cause, name))


def _holds_landmarks(found: Format, source: BinaryIO, name: str) -> bool:
    """Whether the file has landmarks. Without any, lines that resemble a known format give nothing away."""
    try:
        return len(found.read(source, name).landmarks) > 0
    except InputError:
        return True
    finally:
        source.seek(0)

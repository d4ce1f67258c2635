"""What every format of recording provides. A new one subclasses `Format`, and is named in `FORMAT_NAMES`."""

import re
import shutil
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any, BinaryIO, ClassVar, Literal

from posiboard_scoring.arrays import Floats
from posiboard_scoring.errors import InputError, Problem
from posiboard_scoring.logfile.line_numbers import LineNumbers
from posiboard_scoring.logfile.names import may_be_recording
from posiboard_scoring.logfile.span import LEAST_WILD_GAP
from posiboard_scoring.presses import Presses
from posiboard_scoring.public_site import Span
from posiboard_scoring.reading.truth import read_truth_csv
from posiboard_scoring.track import Track

if TYPE_CHECKING:
    import pandas as pd

    from posiboard_scoring.pseudonyms import Pseudonyms

#: Lines without their endings, and the time of each in seconds.
TimedLines = tuple[Floats, Sequence[bytes]]


@dataclass(frozen=True, kw_only=True)
class Survey:
    """What an organizer is told of a logfile. The landmarks, POSI's count and the notes are secret."""

    landmarks: Track
    #: Landmarks whose position is not filled in.
    placeholders: int = 0
    span: Span | None
    phone: str = ""
    #: The venue, where the recording names it. It is public.
    site: str = ""
    #: Lines by tag, unknown tags too. Landmarks count as POSI in every format.
    counts: dict[str, int]
    #: Lines by unknown tag that the published copy lacks.
    held_back: dict[str, int] = field(default_factory=dict)
    #: (start, end) of each stretch of over 60 s without a Wi-Fi scan.
    wifi_gaps: list[tuple[float, float]] = field(default_factory=list)
    #: (latitude, longitude) of the median GNSS fix.
    gnss_place: tuple[float, float] | None = None
    #: The digest and `samples` are what `same_recording` compares.
    fingerprint: str
    samples: list[int]
    notes: list[str]

    @property
    def published_counts(self) -> dict[str, int]:
        hidden = {"POSI", *self.held_back}
        return {tag: count for tag, count in sorted(self.counts.items()) if tag not in hidden}


class Logfile(ABC):
    """A recording in memory. `logfile["WIFI"]` is a sensor's DataFrame, made on first use, in time order."""

    #: Lines by tag, unknown tags too.
    counts: dict[str, int]
    #: Landmarks whose position is not filled in.
    placeholders = 0
    #: Lines that are cut, garbled or in no known layout, and so in no frame and no count.
    damaged_lines = 0
    phone = ""
    site = ""
    #: The landmarks' labels, where they have any.
    labels: tuple[str, ...] = ()
    #: The `GT_` file beside the logfile, which goes before the logfile's own landmarks.
    truth_file: Path | None = None

    def __init__(self, name: str) -> None:
        self.name = name
        self._frames: dict[str, pd.DataFrame] = {}

    @cached_property
    def landmarks(self) -> Track:
        if self.truth_file:
            return read_truth_csv(self.truth_file.read_bytes(), self.truth_file.name)
        return self._own_landmarks()

    @property
    def presses(self) -> Presses:
        """The times and counters of its own landmarks, including those without a position."""
        return Presses.of(self._own_landmarks().time)

    @cached_property
    def span(self) -> Span | None:
        """The first and the last timestamp of any sensor."""
        return self._span()

    def gnss_fixes(self) -> list[tuple[float, float]]:
        """The latitudes and longitudes of its GNSS fixes."""
        return []

    def __contains__(self, tag: str) -> bool:
        return tag in self.counts or (tag == "POSI" and self.truth_file is not None)

    def __getitem__(self, tag: str) -> "pd.DataFrame":
        # Scoring needs no frame, and importing pandas would be half of its time.
        import pandas as pd

        from posiboard_scoring.logfile.frames import sensor_frame
        from posiboard_scoring.logfile.layouts import DIALECTS

        if tag in self._frames:
            return self._frames[tag]
        frame = pd.DataFrame(self.landmarks.columns()) if tag == "POSI" else self._frame(tag)
        if frame is None and tag not in DIALECTS:
            has = ", ".join(self.counts) or "none"
            raise KeyError(f"{tag!r} is neither a sensor nor a tag of {self.name}, which has {has}")
        return self._frames.setdefault(tag, sensor_frame([], tag) if frame is None else frame)

    def __repr__(self) -> str:
        return f"<Logfile {self.name}: {', '.join(f'{count} {tag}' for tag, count in self.counts.items())}>"

    @abstractmethod
    def _own_landmarks(self) -> Track: ...

    @abstractmethod
    def _span(self) -> Span | None: ...

    @abstractmethod
    def _frame(self, tag: str) -> "pd.DataFrame | None":
        """The frame of a tag, or None if the recording has no such tag."""


@dataclass(frozen=True)
class Option:
    """Something that an organizer tells a format. Its name is a field of the format's class."""

    name: str
    label: str
    help: str
    #: "numbering" gives whole numbers to names, as in {"LG1": -1}.
    kind: Literal["text", "integer", "numbering"] = "text"
    #: (value, label)
    choices: tuple[tuple[Any, str], ...] = ()


class Format(ABC):
    """A subclass is a frozen dataclass, whose fields are its `options`."""

    #: The name by which the rules refer to it.
    name: ClassVar[str]
    #: One file of this format, for a message: "a Microsoft trace".
    title: ClassVar[str]
    #: Where such a file has its ground truth, for a message: "POSI lines". Empty where it has none.
    truth_in: ClassVar[str] = ""
    #: File extensions. The first is given to a published file.
    suffixes: ClassVar[tuple[str, ...]] = (".txt", ".log")
    options: ClassVar[tuple[Option, ...]] = ()
    #: Whether landmarks follow one another in time. Otherwise a landmark's time is the number of its row.
    is_walk: ClassVar[bool] = True
    #: Whether publishing removes the truth. If not, an evaluation file is published as it is, and has to be
    #: searched for the hidden truth.
    is_interpreted: ClassVar[bool] = True
    #: What the public copy of an evaluation file is, for the organizer.
    public_copy: ClassVar[str]
    #: Patterns that find such a recording's lines in other files.
    sensor_line: ClassVar[re.Pattern[bytes] | None] = None
    landmark_line: ClassVar[re.Pattern[bytes] | None] = None

    @property
    def floor_numbers(self) -> Mapping[str, int]:
        """The organizer's numbers for floors that go by a name."""
        return {}

    def floor_name(self, source: BinaryIO) -> str:
        """The name of the floor that the whole recording is on, if it gives one."""
        return ""

    def is_recording(self, path: str) -> bool:
        """Whether a file of this name, or relative path, is taken for a recording among other files."""
        return path.lower().endswith(self.suffixes) and may_be_recording(path)

    def logfile_name(self, file: str) -> str:
        """A file's name without its extension, which Windows users often double."""
        return re.sub(f"(?i)(?:{'|'.join(map(re.escape, self.suffixes))})+$", "", file)

    def suffix_of(self, file: str) -> str:
        """The extension under which a file is published."""
        return self.suffixes[0] if self.suffixes else PurePosixPath(file).suffix.lower()

    @abstractmethod
    def recognises(self, head: bytes) -> bool:
        """Whether a file that starts with this text is of this format."""

    @abstractmethod
    def read(self, source: BinaryIO, name: str) -> Logfile: ...

    @abstractmethod
    def survey(self, source: BinaryIO, *, name: str) -> Survey:
        """Survey a recording that is published as it is, with nothing held back."""

    @abstractmethod
    def publish(
        self, source: BinaryIO, target: BinaryIO, *, name: str, approved_tags: Collection[str] = ()
    ) -> Survey:
        """Writes an evaluation recording's public copy. After an InputError, nothing is written."""

    def with_landmarks(self, source: BinaryIO, target: BinaryIO, landmarks: Track, *, name: str) -> None:
        """Writes the recording with these landmarks in place of its own, and all else byte for byte."""
        shutil.copyfileobj(source, target)

    @property
    def can_pseudonymise(self) -> bool:
        return type(self).pseudonymise is not Format.pseudonymise

    def pseudonymise(
        self, source: BinaryIO, target: BinaryIO, pseudonyms: "Pseudonyms", *, name: str
    ) -> LineNumbers:
        """Writes the recording with its network names, addresses and beacon identifiers replaced.

        Returns the lines from which text was left out, since it may have held any of them.
        """
        cause = f"Posiboard does not know where the format {self.name} has names and addresses."
        raise InputError(Problem(f"It cannot be pseudonymised. {cause}", name))

    def labels(self, source: BinaryIO) -> tuple[str, ...]:
        """The landmarks' labels in a public copy, where they have any."""
        return ()

    def lines_tagged(self, source: BinaryIO, tag: str) -> Iterator[bytes]:
        """The lines with this tag, for an organizer to read before approving it."""
        return iter(())

    @property
    def can_stream(self) -> bool:
        return False

    def stream(self, source: BinaryIO, span: Span | None = None) -> Iterator[TimedLines]:
        """A public copy's data lines for a trial, in file order, without those far outside `span`."""
        for times, lines in self._timed_lines(source):
            if span is None:
                yield times, lines
            else:
                kept = (times >= span.start - LEAST_WILD_GAP) & (times <= span.end + LEAST_WILD_GAP)
                yield times[kept], list(compress(lines, kept.tolist()))

    def _timed_lines(self, source: BinaryIO) -> Iterator[TimedLines]:
        raise NotImplementedError(f"{self.title} cannot be streamed")

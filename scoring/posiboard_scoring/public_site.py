"""What the public knows of a competition's site. The format check uses this and nothing hidden."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Span:
    """A logfile's first and last sensor timestamps."""

    start: float
    end: float


@dataclass(frozen=True)
class PublicSite:
    #: The logfiles to be covered. A span is None where there is ground truth but no recording.
    spans: dict[str, Span | None]
    #: (latitude, longitude) of published places: training landmarks, else the logfiles' GNSS fixes.
    places: tuple[tuple[float, float], ...] = ()
    #: Those of the published training landmarks; empty where there are none.
    floors: frozenset[int] = field(default_factory=frozenset)
    buildings: frozenset[int] = field(default_factory=frozenset)

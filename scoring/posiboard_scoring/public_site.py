"""What the public knows of a competition's site. The format check uses this and nothing hidden."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

if TYPE_CHECKING:
    from posiboard_scoring.track import Track

MAX_PLACES = 50
Place = tuple[float, float]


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
    places: tuple[Place, ...] = ()
    #: Those of the published training landmarks; empty where there are none.
    floors: frozenset[int] = field(default_factory=frozenset)
    buildings: frozenset[int] = field(default_factory=frozenset)

    @classmethod
    def of(
        cls,
        spans: Mapping[str, Span | None],
        training: Iterable["Track"] = (),
        gnss_places: Iterable[Place] = (),
    ) -> Self:
        """From published training landmarks. `gnss_places` is read only where there are none."""
        places: list[Place] = []
        floors: set[int] = set()
        buildings: set[int] = set()
        for landmarks in training:
            places += zip(landmarks.latitude.tolist(), landmarks.longitude.tolist(), strict=True)
            floors.update(landmarks.floor.tolist())
            buildings.update(() if landmarks.building is None else landmarks.building.tolist())
        sample = sample_places(places) or sample_places(gnss_places)
        return cls(dict(spans), sample, frozenset(floors), frozenset(buildings))

    def to_json(self) -> dict[str, Any]:
        """Plain lists and dictionaries. Spans are a list, as a JSON column may reorder keys."""
        return {
            "logfiles": [
                {"name": name, "span": span and [span.start, span.end]} for name, span in self.spans.items()
            ],
            "places": [list(place) for place in self.places],
            "floors": sorted(self.floors),
            "buildings": sorted(self.buildings),
        }

    @classmethod
    def from_json(cls, value: Mapping[str, Any]) -> Self:
        return cls(
            {each["name"]: each["span"] and Span(*each["span"]) for each in value["logfiles"]},
            tuple((latitude, longitude) for latitude, longitude in value["places"]),
            frozenset(value["floors"]),
            frozenset(value["buildings"]),
        )


def sample_places(places: Iterable[Place]) -> tuple[Place, ...]:
    """At most `MAX_PLACES`, on the finest grid that allows it, so that every part of a site keeps one."""
    valid = {
        (float(latitude), float(longitude))
        for latitude, longitude in places
        if abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    }
    for decimals in (3, 2, 1, 0):
        valid = {(round(latitude, decimals), round(longitude, decimals)) for latitude, longitude in valid}
        if len(valid) <= MAX_PLACES:
            break
    return tuple(sorted(valid)[:MAX_PLACES])

"""The scoring rules: one frozen value, with a preset for each edition of the competition."""

import math
from dataclasses import dataclass, replace
from numbers import Real
from typing import Final

from posiboard_scoring.errors import InputError, raise_if_any

#: The numbers that an organizer may change.
ADJUSTABLE: Final = ("floor_penalty", "building_penalty", "percentile", "pace")


@dataclass(frozen=True)
class Rules:
    name: str
    floor_penalty: float
    penalty_for_each_floor: bool
    building_penalty: float
    #: Whether a try covers every logfile and is scored on all their landmarks, or logfiles stand alone.
    pooled: bool
    #: For the phase where `pooled`, else for each logfile.
    tries: int
    #: The columns of a file with no header, after the logfile's name.
    columns: tuple[str, ...]
    may_end_early: bool
    percentile: float = 75.0
    #: Seconds between estimates.
    pace: float = 0.5

    def __post_init__(self) -> None:
        requirements = {
            "floor_penalty must be a number of metres, 0 or more": 0 <= self.floor_penalty < math.inf,
            "building_penalty must be a number of metres, 0 or more": 0 <= self.building_penalty < math.inf,
            "percentile must be above 0 and at most 100": 0 < self.percentile <= 100,
            "pace must be between 0.05 and 60 seconds": 0.05 <= self.pace <= 60,
        }
        raise_if_any(message for message, met in requirements.items() if not met)

    @property
    def numbers(self) -> dict[str, float]:
        return {name: getattr(self, name) for name in ADJUSTABLE}

    @property
    def score_name(self) -> str:
        return "third quartile" if self.percentile == 75 else f"percentile {self.percentile:g}"

    def describe(self) -> str:
        """One line that names these rules wherever their results go."""
        scope = "all logfiles pooled" if self.pooled else "one logfile"
        floors = "for each wrong floor" if self.penalty_for_each_floor else "for a wrong floor"
        penalties = f"{self.floor_penalty:g} m {floors}"
        if self.building_penalty:
            penalties += f", {self.building_penalty:g} m for a wrong building"
        return f"{self.name}: {self.score_name} of the errors of {scope}; {penalties}"


IPIN2016: Final = Rules(
    name="ipin2016",
    floor_penalty=15.0,
    penalty_for_each_floor=False,
    building_penalty=50.0,
    pooled=True,
    tries=3,
    columns=("time", "latitude", "longitude", "floor", "building"),
    may_end_early=False,
)
IPIN2023: Final = Rules(
    name="ipin2023",
    floor_penalty=15.0,
    penalty_for_each_floor=True,
    building_penalty=0.0,
    pooled=False,
    tries=1,
    columns=("time", "longitude", "latitude", "floor"),
    may_end_early=True,
)
PRESETS: Final = {rules.name: rules for rules in (IPIN2016, IPIN2023)}


def rules_named(name: str, **numbers: float) -> Rules:
    """A preset, with any of its `ADJUSTABLE` numbers changed."""
    if name not in PRESETS:
        raise InputError(f"there are no rules named {name!r}; choose {' or '.join(PRESETS)}")
    raise_if_any(
        f"the rules have no number named {key!r}; they have {', '.join(ADJUSTABLE)}"
        for key in numbers
        if key not in ADJUSTABLE
    )
    raise_if_any(
        f"{key} must be a number, not {value!r}"
        for key, value in numbers.items()
        if isinstance(value, bool) or not isinstance(value, Real)
    )
    return replace(PRESETS[name], **numbers)  # type: ignore[arg-type]

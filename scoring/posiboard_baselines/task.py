"""What a baseline is given: training walks, logfiles without their landmarks, and floor maps."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd

from posiboard_baselines.local_track import LocalTrack
from posiboard_scoring.geodesy import LocalFrame
from posiboard_scoring.track import Floats, Track

if TYPE_CHECKING:
    from posiboard_scoring.floormap import FloorMap

#: Told the name of a stage of the work, how many of its steps are done, and how many it has.
Progress = Callable[[str, int, int], None]

Item = TypeVar("Item")


def no_progress(stage: str, done: int, total: int) -> None:
    pass


def reporting(progress: Progress, stage: str, items: Collection[Item]) -> Iterator[Item]:
    for done, item in enumerate(items):
        progress(stage, done, len(items))
        yield item
    progress(stage, len(items), len(items))


@dataclass(frozen=True, eq=False)
class Recording:
    """The sensors of a logfile, without its landmarks. `recording["WIFI"]` is a table as in `Logfile`."""

    name: str
    #: The first and the last sensor timestamp.
    span: tuple[float, float]
    _sensor: Callable[[str], pd.DataFrame] = field(repr=False)

    def __getitem__(self, tag: str) -> pd.DataFrame:
        if tag == "POSI":
            raise KeyError("landmarks are withheld from a method")
        return self._sensor(tag)


@dataclass(frozen=True, eq=False)
class Walk:
    """A training logfile and its landmarks, of which there is at least one."""

    logfile: Recording
    landmarks: LocalTrack


@dataclass(frozen=True, eq=False)
class Task:
    training: Sequence[Walk]
    logfiles: Sequence[Recording]
    #: The axes of every `LocalTrack`.
    frame: LocalFrame
    maps: Sequence["FloorMap"] = ()
    seed: int = 0
    progress: Progress = no_progress
    #: Seconds between estimates.
    pace: float = 0.5

    def each(self, stage: str, items: Collection[Item]) -> Iterator[Item]:
        """The items, with progress reported as they are taken."""
        return reporting(self.progress, stage, items)

    def generator(self) -> np.random.Generator:
        """A fresh one from the seed. With one for each logfile, its estimates do not depend on the others."""
        return np.random.default_rng(self.seed)

    def times(self, logfile: Recording) -> Floats:
        """When estimates are due: at the pace, over the logfile's whole span."""
        first, last = np.divide(logfile.span, self.pace)
        ticks = np.arange(np.floor(first), np.ceil(last) + 1)
        return np.round(ticks * self.pace, 6).astype(np.float64)

    def estimates(self, logfile: Recording, positions: LocalTrack) -> Track:
        """What a method returns for a logfile, from positions at any times."""
        return positions.at(self.times(logfile)).to_track(self.frame)

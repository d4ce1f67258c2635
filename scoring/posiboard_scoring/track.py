"""Positions over time: a team's estimates for a logfile, or that logfile's landmarks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Track:
    """Parallel arrays in time order. Seconds on the logfile's clock, and WGS84 degrees."""

    time: Floats
    latitude: Floats
    longitude: Floats
    floor: Integers
    #: None where the source names no building.
    building: Integers | None = None

    @classmethod
    def of(
        cls,
        time: ArrayLike,
        latitude: ArrayLike,
        longitude: ArrayLike,
        floor: ArrayLike,
        building: ArrayLike | None = None,
    ) -> Self:
        """A track from columns in any order of time. A single value stands for a whole column."""
        times = np.asarray(time, dtype=np.float64)
        order = np.argsort(times, kind="stable")

        def column(values: ArrayLike) -> Floats:
            return np.broadcast_to(np.asarray(values, dtype=np.float64), times.shape)[order]

        def whole(values: ArrayLike) -> Integers:
            return np.rint(column(values)).astype(np.int64)

        buildings = None if building is None else whole(building)
        return cls(times[order], column(latitude), column(longitude), whole(floor), buildings)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | Integers | Flags) -> Self:
        return type(self)(**{name: values[rows] for name, values in self.columns().items()})

    def columns(self) -> dict[str, NDArray[Any]]:
        """The arrays by name, as `Track.of` and `pandas.DataFrame` take them."""
        return {name: values for name, values in vars(self).items() if values is not None}


#: Tracks by the name of their logfile.
Tracks = Mapping[str, Track]

"""Positions over time: a team's estimates for a logfile, or that logfile's landmarks."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from posiboard_scoring.arrays import Flags, Floats, Integers
from posiboard_scoring.coordinates import LOCAL, WGS84, Coordinates, coordinates_of_columns


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """Positions over time, as parallel arrays in time order."""

    #: Seconds on the logfile's clock. For samples that have no time, their numbers.
    time: Floats
    #: In WGS84, x is the longitude and y the latitude.
    x: Floats
    y: Floats
    coordinates: Coordinates
    #: Zeros unless it `has_floors`.
    floor: Integers
    has_floors: bool = True
    #: None where the source names no building.
    building: Integers | None = None

    @classmethod
    def of(
        cls,
        time: ArrayLike,
        latitude: ArrayLike,
        longitude: ArrayLike,
        floor: ArrayLike | None = None,
        building: ArrayLike | None = None,
    ) -> Self:
        """A track in WGS84 degrees, from columns in any order of time.

        A single value stands for a whole column.
        """
        return cls.of_xy(time, longitude, latitude, floor, building, WGS84)

    @classmethod
    def of_xy(
        cls,
        time: ArrayLike,
        x: ArrayLike,
        y: ArrayLike,
        floor: ArrayLike | None = None,
        building: ArrayLike | None = None,
        coordinates: Coordinates = LOCAL,
    ) -> Self:
        """Like `of`, but in local metres or any other coordinates."""
        times = np.asarray(time, dtype=np.float64)
        order = None if (times[1:] >= times[:-1]).all() else np.argsort(times, kind="stable")

        def column(values: ArrayLike) -> Floats:
            copy = np.empty(times.shape)
            copy[:] = values
            return copy if order is None else copy[order]

        def whole(values: ArrayLike) -> Integers:
            return np.rint(column(values)).astype(np.int64)

        return cls(
            time=column(times),
            x=column(x),
            y=column(y),
            coordinates=coordinates,
            floor=whole(0 if floor is None else floor),
            has_floors=floor is not None,
            building=None if building is None else whole(building),
        )

    @classmethod
    def of_columns(cls, columns: Mapping[str, ArrayLike]) -> Self:
        """The reverse of `columns`: their names tell the kind of coordinates."""
        coordinates = coordinates_of_columns(columns.keys())
        if coordinates is None:
            raise KeyError(f"no two of the columns {', '.join(columns)} are a position")
        x, y = columns[coordinates.x_name], columns[coordinates.y_name]
        return cls.of_xy(columns["time"], x, y, columns.get("floor"), columns.get("building"), coordinates)

    @property
    def latitude(self) -> Floats:
        return self._axis("latitude")

    @property
    def longitude(self) -> Floats:
        return self._axis("longitude")

    @property
    def is_set(self) -> Flags:
        """False for each row that says "no position"."""
        return self.coordinates.is_set(self.x, self.y)

    def __len__(self) -> int:
        return len(self.time)

    def __getitem__(self, rows: slice | Integers | Flags) -> Self:
        return type(self)(
            time=self.time[rows],
            x=self.x[rows],
            y=self.y[rows],
            coordinates=self.coordinates,
            floor=self.floor[rows],
            has_floors=self.has_floors,
            building=None if self.building is None else self.building[rows],
        )

    def columns(self) -> dict[str, NDArray[Any]]:
        """The arrays that it has, under the names of its coordinates, as `pandas.DataFrame` takes them."""
        return {
            "time": self.time,
            **{name: self._axis(name) for name in self.coordinates.axes},
            **({"floor": self.floor} if self.has_floors else {}),
            **({} if self.building is None else {"building": self.building}),
        }

    def _axis(self, name: str) -> Floats:
        if name not in self.coordinates.axes:
            raise AttributeError(f"a track in {self.coordinates.title} has no {name}; use x and y")
        return self.x if name == self.coordinates.x_name else self.y


#: Tracks by the name of their logfile.
Tracks = Mapping[str, Track]

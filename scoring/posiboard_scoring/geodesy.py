"""Distances on the WGS84 ellipsoid, and flat metre axes around a site."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Geod

from posiboard_scoring.track import Floats

WGS84 = Geod(ellps="WGS84")


def distance(
    latitude: ArrayLike, longitude: ArrayLike, to_latitude: ArrayLike, to_longitude: ArrayLike
) -> Floats:
    """Geodesic metres between points, which broadcast against each other."""
    degrees = np.broadcast_arrays(longitude, latitude, to_longitude, to_latitude)
    # Lists, because pyproj takes an array of one element for a scalar.
    _, _, metres = WGS84.inv(*(each.ravel().tolist() for each in degrees))
    return np.asarray(metres, dtype=np.float64).reshape(degrees[0].shape)


@dataclass(frozen=True)
class LocalFrame:
    """Metres east and north of an origin. For drawing and localising within a site, never for scoring."""

    latitude: float
    longitude: float

    @classmethod
    def around(cls, latitude: ArrayLike, longitude: ArrayLike) -> Self:
        return cls(float(np.median(np.asarray(latitude))), float(np.median(np.asarray(longitude))))

    @cached_property
    def _metres_per_degree(self) -> tuple[float, float]:
        angle = np.radians(self.latitude)
        flattening = 1 - WGS84.es * np.sin(angle) ** 2
        east = WGS84.a * np.cos(angle) / np.sqrt(flattening)
        north = WGS84.a * (1 - WGS84.es) / flattening**1.5
        return float(np.radians(east)), float(np.radians(north))

    def to_metres(self, latitude: ArrayLike, longitude: ArrayLike) -> tuple[Floats, Floats]:
        """(east, north)"""
        east, north = self._metres_per_degree
        return (
            (np.asarray(longitude, dtype=np.float64) - self.longitude) * east,
            (np.asarray(latitude, dtype=np.float64) - self.latitude) * north,
        )

    def to_degrees(self, east: ArrayLike, north: ArrayLike) -> tuple[Floats, Floats]:
        """(latitude, longitude)"""
        per_east, per_north = self._metres_per_degree
        return (
            self.latitude + np.asarray(north, dtype=np.float64) / per_north,
            self.longitude + np.asarray(east, dtype=np.float64) / per_east,
        )

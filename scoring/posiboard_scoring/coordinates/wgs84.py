"""Latitude and longitude in degrees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from posiboard_scoring.arrays import Flags, Floats, middle
from posiboard_scoring.coordinates.base import NEAR_KM, Coordinates, Plane

if TYPE_CHECKING:
    from pyproj import Geod

_METRES_A_DEGREE = 111_200
_DECIMALS = ("no", "one", "two", "three", "four")


@dataclass(frozen=True)
class Wgs84(Coordinates):
    name = "wgs84"
    title = "WGS84 degrees"
    x_name, y_name = "longitude", "latitude"
    axes = ("latitude", "longitude")
    x_limit, y_limit = 180, 90
    decimals = 9
    venue_decimals = 3
    truth_columns = ("time", "longitude", "latitude", "floor", "index")
    is_geographic = True

    #: A radius in metres, for rules that measure on a sphere and not on the ellipsoid.
    sphere_radius: float | None = None

    @cached_property
    def _earth(self) -> "Geod":
        from pyproj import Geod  # Checking a submission measures no exact distance.

        return Geod(a=self.sphere_radius, f=0) if self.sphere_radius else Geod(ellps="WGS84")

    def distance(self, x: ArrayLike, y: ArrayLike, to_x: ArrayLike, to_y: ArrayLike) -> Floats:
        degrees = np.broadcast_arrays(x, y, to_x, to_y)
        # Lists, because pyproj takes an array of one element for a scalar.
        _, _, metres = self._earth.inv(*(each.ravel().tolist() for each in degrees))
        return np.asarray(metres, dtype=np.float64).reshape(degrees[0].shape)

    def is_set(self, x: ArrayLike, y: ArrayLike) -> Flags:
        """False at 0,0, which is in the open sea and is what a program writes before it has a fix."""
        return np.asarray(np.logical_or(x, y))

    def plane_at(self, x: float, y: float) -> Plane:
        earth, angle = self._earth, math.radians(y)
        flattening = 1 - earth.es * math.sin(angle) ** 2
        east = earth.a * math.cos(angle) / math.sqrt(flattening)
        north = earth.a * (1 - earth.es) / flattening**1.5
        return Plane(x, y, math.radians(east), math.radians(north))

    def wrong_kind(self, x: Floats, y: Floats, km_from_venue: float) -> str | None:
        if km_from_venue <= NEAR_KM or (self.in_range(middle(x), middle(y)) and not _strides(y)):
            return None
        return (
            f"coordinates such as {y[0]:.12g}, {x[0]:.12g} are not WGS84 degrees; "
            "convert metres or pixels to latitude and longitude"
        )

    def looks_swapped(self, x: Floats, y: Floats, places: Sequence[tuple[float, float]], km: float) -> bool:
        if places:
            return super().looks_swapped(x, y, places, km)
        return 90 < abs(middle(y)) <= 180 and abs(middle(x)) <= 90 and not _strides(y)

    def _metres_to_nearest(self, x: float, y: float, to_x: Floats, to_y: Floats) -> float:
        """Metres to the nearest place, on a sphere, which is near enough and many times faster."""
        own, north = math.radians(y), np.radians(to_y)
        cosine = math.sin(own) * np.sin(north) + math.cos(own) * np.cos(north) * np.cos(np.radians(to_x - x))
        return math.degrees(math.acos(max(-1, min(cosine.max(), 1)))) * _METRES_A_DEGREE

    def too_rounded(self, y: Floats) -> str | None:
        if not _has_decimals(y[:100], 4) or not _has_decimals(y, 4):
            return None
        given = y[(np.abs(y) <= 90) & (y != 0)]
        if len(given) <= np.count_nonzero(np.abs(y) > 90) or _strides(given):
            return None
        decimals = next(decimals for decimals in range(5) if _has_decimals(given, decimals))
        metres = _METRES_A_DEGREE / 2 / 10**decimals
        return (
            f"latitudes have {_DECIMALS[decimals]} decimal{'s' * (decimals != 1)}, up to "
            f"{int(metres) if metres > 10 else round(metres, 1):,} m of rounding; write at least seven"
        )


def _has_decimals(values: Floats, decimals: int) -> bool:
    scaled = np.clip(values, -90, 90) * 10**decimals
    return not (np.abs(scaled - np.rint(scaled)) > 1e-7).any()


def _strides(degrees: Floats) -> bool:
    """Whether a track keeps moving by 50 m or more, over 10 km or more, as metres taken for degrees do."""
    steps = np.abs(np.diff(degrees))
    moves = steps[steps > 0]
    if len(moves) < 3 or middle(moves) * _METRES_A_DEGREE < 50:
        return False
    return bool(np.ptp(np.percentile(np.unique(degrees), [25, 75])) * _METRES_A_DEGREE > 10_000)

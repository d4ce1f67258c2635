"""Floor maps: an image, and the calibration that places it on the earth or in local metres."""

import io
import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import ArrayLike

from posiboard_scoring.arrays import Floats
from posiboard_scoring.coordinates import LOCAL, Coordinates, Plane
from posiboard_scoring.errors import InputError, Problem, TooLargeError, raise_if_any
from posiboard_scoring.reading import plan_folders
from posiboard_scoring.reading.archives import files_under
from posiboard_scoring.reading.calibrations import (
    Calibration,
    format_calibrations,
    read_calibrations,
    require_coordinates,
)
from posiboard_scoring.reading.findings import quoted
from posiboard_scoring.reading.floor_names import floor_number
from posiboard_scoring.reading.plan_folders import Shapes

if TYPE_CHECKING:
    from PIL import Image

__all__ = ["Calibration", "FloorMap", "Shapes", "format_calibrations", "read_calibrations", "read_floor_maps"]

MOST_PIXELS = 64_000_000
SCREEN_PIXELS = 2560

_FORMATS = ("PNG", "JPEG")


@dataclass(frozen=True)
class FloorMap:
    """Pixels count from the image's top left corner, to the right and down."""

    calibration: Calibration
    width: int
    height: int
    data: bytes
    #: The content of geojson_map.json, for a plan that has one.
    geojson: bytes | None = None

    @classmethod
    def of(cls, calibration: Calibration, data: bytes) -> Self:
        """Make a floor map, checking that the data is a whole PNG or JPEG of at most MOST_PIXELS."""
        return cls(calibration, *_image_size(data, calibration.image), data)

    @property
    def media_type(self) -> str:
        return "image/png" if self.data.startswith(b"\x89PNG") else "image/jpeg"

    def image(self) -> "Image.Image":
        from PIL import Image

        return Image.open(io.BytesIO(self.data), formats=_FORMATS)

    def for_screen(self) -> bytes:
        """The image as a WebP of at most SCREEN_PIXELS each way."""
        with self.image() as image:
            # A JPEG decodes faster at a fraction of its size, if both sides may shrink that far.
            shrink = SCREEN_PIXELS / max(image.size)
            image.draft(None, (math.ceil(image.width * shrink), math.ceil(image.height * shrink)))
            # Pillow scales a palette without smoothing, which loses thin walls.
            smooth = image if image.mode in ("L", "RGB", "RGBA") else image.convert("RGBA")
            smooth.thumbnail((SCREEN_PIXELS, SCREEN_PIXELS))
            smooth.save(scaled := io.BytesIO(), "WEBP", quality=85, method=2)
        return scaled.getvalue()

    @property
    def size(self) -> tuple[float, float]:
        """The image's width and height in metres."""
        across, down = self._pixel_size
        return self.width * across, self.height * down

    @cached_property
    def shapes(self) -> Shapes:
        """The floor's outline and its shops. Both are empty for a map that is only an image."""
        if self.geojson is None:
            return Shapes([], [])
        return plan_folders.read_shapes(self.geojson, plan_folders.SHAPES, self.size)

    def to_pixels(self, latitude: ArrayLike, longitude: ArrayLike) -> tuple[Floats, Floats]:
        """The pixels (right, down) of latitudes and longitudes, for a map in WGS84."""
        if not self.calibration.coordinates.is_geographic:
            raise ValueError(f"this map is in {self.calibration.coordinates.title}; use pixels_at(x, y)")
        return self.pixels_at(longitude, latitude)

    def pixels_at(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        """The pixels (right, down) of positions in the map's coordinates."""
        right, down = self._reflect(*self._plane.to_metres(x, y))
        return self.width / 2 + right / self._pixel_size[0], self.height / 2 + down / self._pixel_size[1]

    def position_at(self, right: ArrayLike, down: ArrayLike) -> tuple[Floats, Floats]:
        """The positions (x, y) of pixels."""
        right = (np.asarray(right, dtype=np.float64) - self.width / 2) * self._pixel_size[0]
        down = (np.asarray(down, dtype=np.float64) - self.height / 2) * self._pixel_size[1]
        return self._plane.from_metres(*self._reflect(right, down))

    @property
    def _pixel_size(self) -> tuple[float, float]:
        scale = self.calibration.metres_per_pixel
        return scale, scale * self.calibration.pixel_aspect

    @property
    def _plane(self) -> Plane:
        return self.calibration.coordinates.plane_at(self.calibration.x, self.calibration.y)

    def _reflect(self, first: Floats, second: Floats) -> tuple[Floats, Floats]:
        """Between (east, north) and (right, down). With y pointing down, the turn is its own inverse."""
        angle = math.radians(self.calibration.rotation)
        cosine, sine = math.cos(angle), math.sin(angle)
        return first * cosine - second * sine, -first * sine - second * cosine

    def __repr__(self) -> str:
        return f"FloorMap({self.calibration}, {self.width} x {self.height})"


def read_floor_maps(
    folder: Path, coordinates: Coordinates | None = None, floor_numbers: Mapping[str, int] | None = None
) -> list[FloorMap]:
    """The maps in and below a folder: those of every .cal file, and Microsoft's plan folders.

    `coordinates` are the rules'. `floor_numbers` are for plan folders with names such as LG1.
    """
    if not folder.is_dir():
        raise InputError(Problem("There is no such folder.", str(folder)))
    files = {
        (path.parent, comparable_name(path.name)): path for path in sorted(files_under(folder.resolve()))
    }
    maps, problems = [], list[Problem]()
    for path in (path for path in files.values() if path.suffix.lower() == ".cal"):
        try:
            for calibration in read_calibrations(path.read_bytes(), path.name, coordinates):
                if image := files.get((path.parent, comparable_name(calibration.image))):
                    maps.append(FloorMap.of(calibration, image.read_bytes()))
                else:
                    problems.append(Problem(f"The image {calibration.image} is not beside it.", path.name))
        except InputError as error:
            problems += error.problems
    for floor in sorted(
        {parent for parent, name in files if name in (plan_folders.INFO, plan_folders.SHAPES)}
    ):
        names = (plan_folders.IMAGE, plan_folders.INFO, plan_folders.SHAPES)
        contents = {name: files[floor, name].read_bytes() for name in names if (floor, name) in files}
        try:
            maps.append(_plan(floor.parent.name, floor.name, contents, coordinates, floor_numbers))
        except InputError as error:
            problems += error.problems
    raise_if_any(problems)
    return maps


def _plan(
    site: str,
    floor_name: str,
    files: Mapping[str, bytes],
    coordinates: Coordinates | None,
    floor_numbers: Mapping[str, int] | None,
) -> FloorMap:
    """The map of one of Microsoft's plan folders. Its origin is the image's bottom left corner."""
    folder = f"{site}/{floor_name}"
    require_coordinates(LOCAL, coordinates or LOCAL, folder)
    required = (plan_folders.IMAGE, plan_folders.INFO)
    raise_if_any(Problem(f"It lacks {name}.", folder) for name in required if name not in files)
    if (floor := floor_number(floor_name, floor_numbers)) is None:
        cause = f"The floor {quoted(floor_name)} is not named like F1 or B1, so it needs a number."
        raise InputError(Problem(cause, folder))
    name, data = f"{folder}/{plan_folders.IMAGE}", files[plan_folders.IMAGE]
    width, height = _image_size(data, name)
    wide, high = plan_folders.read_size(files[plan_folders.INFO], f"{folder}/{plan_folders.INFO}")
    if (geojson := files.get(plan_folders.SHAPES)) is not None:
        plan_folders.read_shapes(geojson, f"{folder}/{plan_folders.SHAPES}", (wide, high))
    scale = wide / width
    calibration = Calibration(
        name, floor, 0, high / 2, wide / 2, 0, scale, LOCAL, site, high / height / scale
    )
    return FloorMap(calibration, width, height, data, geojson)


def _image_size(data: bytes, name: str) -> tuple[int, int]:
    from PIL import Image

    too_large = Problem(f"A floor map may have at most {MOST_PIXELS:,} pixels.", name)
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as image:
            width, height = image.size
            if width * height <= MOST_PIXELS:
                image.load()
    except Image.DecompressionBombError as error:
        raise TooLargeError(too_large) from error
    except (OSError, SyntaxError, ValueError) as error:
        message = "A floor map must be a PNG or JPEG image, and this is not one, or is damaged."
        raise InputError(Problem(message, name)) from error
    if width * height > MOST_PIXELS:
        raise TooLargeError(too_large)
    return width, height


def comparable_name(name: str) -> str:
    """A file name in lower case and with composed accents, so that it matches on Windows and macOS."""
    return unicodedata.normalize("NFC", PureWindowsPath(name).name).casefold()

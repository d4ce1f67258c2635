"""All that some training walks tell of a site, fitted for each building and floor when it is first needed."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache, partial
from typing import Protocol

import numpy as np
from scipy.spatial import KDTree

from posiboard_baselines.fields.grid import Grid, Singles
from posiboard_baselines.fields.magnetic import MagneticSurvey
from posiboard_baselines.fields.radio import RadioField
from posiboard_baselines.fields.similarity import Similarity
from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.motion.survey import Course
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.radio.scans import Readings
from posiboard_scoring.arrays import Floats

#: Metres: how far beyond the survey a walker is looked for, and the cell of the grid.
MARGIN, CELL = 20.0, 2.0
MOST_POINTS = 8_000
#: Metres from the nearest training scan that count as one unit of being off the survey.
FOOTPRINT = 4.0

#: (building, floor)
Level = tuple[int, int]
#: A source of evidence: a sensor, and the model through which it is read.
Source = tuple[str, str]
RADIO_MODELS = ("path loss", "interpolated", "neighbours")


class RadioModel(Protocol):
    def log_likelihoods(self, rss: Readings) -> Singles:
        """Log-likelihoods, with a row for each scan and a column for each of the model's points."""


def grids_around(places: LocalTrack) -> dict[int, Grid]:
    """A grid around the places of each building."""
    return {
        number: Grid.around(places.xy[places.building == number], MARGIN, CELL, MOST_POINTS)
        for number in np.unique(places.building).tolist()
    }


class SiteFields:
    def __init__(
        self, radio_maps: list[RadioMap], courses: Iterable[Course], grids: Mapping[int, Grid]
    ) -> None:
        """The first radio map is of the radio that chooses building and floor."""
        self.radio_maps, self.grids = radio_maps, grids
        self.magnetic = lru_cache(maxsize=12)(MagneticSurvey(courses).field)
        # No cache refers back to the site, so its large arrays are freed as soon as it is dropped.
        self.footprints = cache(partial(_footprints, radio_maps, grids))
        #: Gives a source's model of a level at some points, or None if the building has no such scans.
        self.model_at = model_at = partial(_model_at, cache(partial(_fit, radio_maps)))
        self._model = lru_cache(maxsize=3 * len(radio_maps) * len(RADIO_MODELS))(
            lambda source, level: model_at(source, level, grids[level[0]].points)
        )

    def log_likelihoods(self, source: Source, rss: Readings, level: Level) -> Singles:
        """Log-likelihoods, with a row for each scan and a column for each grid point.

        The best point has 0.
        """
        if (model := self._model(source, level)) is None:
            return np.zeros((len(rss), len(self.grids[level[0]].points)), dtype=np.float32)
        likelihoods = model.log_likelihoods(rss)
        likelihoods -= likelihoods.max(axis=1, keepdims=True)
        return likelihoods


def _footprints(radio_maps: list[RadioMap], grids: Mapping[int, Grid], level: Level) -> dict[Source, Singles]:
    """How near each point of the grid is to where training walks went: on any floor, and on this one."""
    places = LocalTrack.pool(each.places for each in radio_maps)
    places, points = places[places.building == level[0]], grids[level[0]].points

    def away_from(xy: Floats) -> Singles:
        metres = KDTree(xy).query(points)[0] if len(xy) else np.zeros(len(points))
        return np.asarray(metres / FOOTPRINT, dtype=np.float32)

    return {
        ("survey", "building"): -away_from(places.xy),
        ("survey", "floor"): -np.log1p(away_from(places.xy[places.floor == level[1]])),
    }


def _fit(
    radio_maps: list[RadioMap], kind: type, sensor: str, building: int
) -> RadioField | Similarity | None:
    radio_map = next(each for each in radio_maps if each.sensor == sensor)
    inside = radio_map[radio_map.places.building == building]
    return kind(inside) if len(inside) else None


def _model_at(
    fit: Callable[[type, str, int], RadioField | Similarity | None],
    source: Source,
    level: Level,
    points: Floats,
) -> RadioModel | None:
    (sensor, model), (building, floor) = source, level
    fitted = fit(RadioField if model == "path loss" else Similarity, sensor, building)
    if isinstance(fitted, Similarity):
        return (fitted.neighbours if model == "neighbours" else fitted.interpolated)(points, floor)
    return None if fitted is None else fitted.expect(points, floor)

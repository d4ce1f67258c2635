"""All that the training walks tell of a site, fitted for each building and floor when it is first needed."""

from functools import cached_property, lru_cache

import numpy as np
from scipy.spatial import KDTree
from scipy.special import logsumexp

from posiboard_baselines.fields.grid import Grid, Singles
from posiboard_baselines.fields.magnetic import MagneticSurvey
from posiboard_baselines.fields.radio import Expectation, RadioField
from posiboard_baselines.motion.particles import draw
from posiboard_baselines.motion.survey import Survey
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.radio.scans import Readings
from posiboard_scoring.track import Floats

#: Metres: how far beyond the survey a walker is looked for, and the cell of the grid.
MARGIN, CELL = 20.0, 2.0
MOST_POINTS = 5_000
#: The chance of being somewhere falls by e over this many metres from the nearest training walk, on any floor.
FOOTPRINT = 4.0
#: The points at which a floor is tried against a scan.
FLOOR_POINTS = 300


class Building:
    def __init__(self, radio_maps: list[RadioMap]) -> None:
        """From its scans of each radio, of which there is at least one."""
        xy = np.concatenate([each.places.xy for each in radio_maps])
        self.grid = Grid.around(xy, MARGIN, CELL, MOST_POINTS)
        self._fields = {each.sensor: RadioField(each) for each in radio_maps if len(each)}
        #: For each point, the log of the chance that it is part of the building.
        self.footprint: Singles = (-KDTree(xy).query(self.grid.points)[0] / FOOTPRINT).astype(np.float32)
        self._expect = lru_cache(maxsize=4)(self._expectation)

    def log_likelihood(self, sensor: str, scan: Readings, floor: int) -> Singles:
        """At each point of the grid."""
        if sensor not in self._fields:
            return np.zeros_like(self.footprint)
        return self._expect(sensor, floor).log_likelihood(scan[self._fields[sensor].columns])

    def floor_evidence(self, sensor: str, scans: Readings, floor: int, weight: float) -> Floats:
        """The log-likelihood of each scan, raised to `weight`, anywhere on the floor."""
        field = self._fields[sensor]
        expectation = field.expect(self._sample, floor)
        likelihoods = [expectation.log_likelihood(scan) for scan in scans[:, field.columns]]
        evidence: Floats = logsumexp(weight * np.array(likelihoods), axis=1)
        return evidence

    @cached_property
    def _sample(self) -> Floats:
        return self.grid.points[draw(np.exp(self.footprint), FLOOR_POINTS, np.random.default_rng(0))]

    def _expectation(self, sensor: str, floor: int) -> Expectation:
        return self._fields[sensor].expect(self.grid.points, floor)


class Site:
    def __init__(self, survey: Survey, radio_maps: list[RadioMap]) -> None:
        self.radio_maps = radio_maps
        self.building = lru_cache(maxsize=4)(self._building)
        self.magnetic = lru_cache(maxsize=8)(MagneticSurvey(survey.courses.values()).field)

    def _building(self, number: int) -> Building:
        return Building([each[each.places.building == number] for each in self.radio_maps])

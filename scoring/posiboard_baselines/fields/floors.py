"""What a scan says of its building and floor."""

from functools import cache, partial

import numpy as np
from scipy.special import logsumexp
from sklearn.linear_model import Ridge

from posiboard_baselines.fields.grid import Grid
from posiboard_baselines.fields.site import Level, RadioModel, SiteFields
from posiboard_baselines.motion.levels import MOST_EVIDENCE
from posiboard_baselines.motion.walls import Plans
from posiboard_baselines.radio.distances import unit_vectors
from posiboard_baselines.radio.neighbours import as_evidence
from posiboard_baselines.radio.scans import Readings
from posiboard_scoring.arrays import Floats

#: The penalty of the ridge regression.
PENALTY = 0.1
#: What each model's log-likelihood of a scan counts for, when floors are compared.
WEIGHTS = {"path loss": 0.2, "interpolated": 3.0}
#: Metres between the places of a floor at which a scan is tried, and the most of them.
SPACING, MOST_PLACES = 3.0, 2_000


class LevelEvidence:
    """The mean of two opinions, which err in different places.

    Across an atrium the nearest scans may be on another floor, so a regression finds the few transmitters
    that tell floors apart. But it favours the floor that was surveyed nearby. So each floor is also asked how
    well its walkable places explain the scan, surveyed or not.
    """

    def __init__(self, site: SiteFields, plans: Plans) -> None:
        radio_map = site.radio_maps[0]
        self.levels, level = radio_map.places.levels()
        self._regression = Ridge(PENALTY).fit(unit_vectors(radio_map.rss), np.eye(len(self.levels))[level])
        self._models = cache(partial(_models, site, plans))

    def __call__(self, rss: Readings) -> Floats:
        """A log-likelihood for each scan and each of `levels`."""
        votes = self._regression.predict(unit_vectors(rss)).reshape(len(rss), -1).clip(0, 1)
        evidence, likeliest = as_evidence(votes), self.levels[votes.argmax(axis=1), 0]
        # Each building has models of its own, so they only share its evidence out among its floors.
        for building in np.unique(likeliest):
            rows, columns = likeliest == building, self.levels[:, 0] == building
            if columns.sum() > 1:
                fits = np.array([self._fit(rss[rows], tuple(each)) for each in self.levels[columns].tolist()])
                voted = evidence[np.ix_(rows, columns)].T
                both = (voted + np.maximum(fits - fits.max(axis=0), -MOST_EVIDENCE)) / 2
                evidence[np.ix_(rows, columns)] = (both - both.max(axis=0) + voted.max(axis=0)).T
        return evidence

    def _fit(self, rss: Readings, level: Level) -> Floats:
        total = sum(weight * model.log_likelihoods(rss) for weight, model in self._models(level))
        return np.asarray(logsumexp(total, axis=1))


def _models(site: SiteFields, plans: Plans, level: Level) -> list[tuple[float, RadioModel]]:
    points = Grid.around(site.grids[level[0]].points, 0, SPACING, MOST_PLACES).points
    if (walls := plans(*level)) and (free := walls.clearance(points) > 0).any():
        points = points[free]
    sensor = site.radio_maps[0].sensor
    return [
        (weight, model)
        for name, weight in WEIGHTS.items()
        if (model := site.model_at((sensor, name), level, points))
    ]

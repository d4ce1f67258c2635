"""The strength of every transmitter all over a building.

Each is a path-loss curve plus a Gaussian process for what walls do to it. Where a transmitter stands is not
known, so the curve is averaged over the places that fit the survey, and their disagreement counts as
variance. A scan that misses a transmitter says that it was probably too weak to hear, which is most of what
is known of its far side.
"""

import math
from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist
from scipy.special import ndtr

from posiboard_baselines.fields.grid import Grid, Singles, gather
from posiboard_baselines.radio.distances import distinctness, strengths
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.radio.scans import Readings
from posiboard_scoring.arrays import Flags, Floats, Integers

#: Metres: the side of a spot whose scans are averaged, and between the places tried for a transmitter.
SPOT, SITE_SPACING = 2.0, 4.0
MOST_SPOTS, MOST_SITES = 700, 2_000
#: Metres beyond the survey in which a transmitter may stand.
SITE_MARGIN = 15.0
#: A transmitter that fewer scans heard is left out.
FEWEST_SCANS = 5
MOST_TRANSMITTERS = 600
#: Decibels above the weakest that phones hear, at one metre; and how much transmitters differ in that.
POWER, POWER_SPREAD = 45.0, 12.0
#: Decibels lost over a tenfold distance.
DECADE_LOSS = 24.0
#: Decibels lost for each metre of building and for each floor. The survey decides among these.
LOSSES = tuple(product((0.1, 0.3, 0.6), (2.0, 6.0, 12.0)))
#: Metres from floor to floor, and from a phone to a transmitter on the ceiling.
STOREY, CEILING = 3.5, 2.5
#: Decibels of shadowing, the metres over which it changes, and its correlation from one floor to the next.
SHADOWING, SHADOW_REACH, ACROSS_FLOORS = 11.0, 70.0, 0.6
#: Decibels: between scans at one spot, what averaging them does not remove, and between phones.
NOISE, FADING, GAIN = 4.0, 2.0, 4.0
#: The degrees of freedom of Student's t for a reading.
TAIL = 5.0
#: Which transmitters a scan misses depends much on the phone, so that counts for less than strengths do.
SILENCE_WEIGHT = 0.08
#: A scan's readings share their errors, so together they count as this many, however many there are.
READINGS = 8
#: The places kept for each transmitter, and the rounds of fitting.
DRAWS, ROUNDS = 12, 6
#: The percentile of all readings that is taken for the weakest that phones hear.
WEAKEST_PERCENTILE = 8
#: How many transmitters choose the losses, and the readings it takes to half believe a walk's gain.
LOUDEST, GAIN_READINGS = 20, 30


@dataclass(frozen=True, eq=False)
class Expectation:
    """What a scan should hold at some points: a row for each transmitter, a column for each point."""

    #: Which columns of a scan these transmitters are.
    columns: Integers
    #: What each of them counts for.
    distinctness: Singles
    mean: Singles
    precision: Singles
    #: The log-likelihood of hearing a transmitter at its mean, less that of missing it.
    hearing: Singles
    #: The log-likelihood of hearing nothing.
    silence: Singles

    def log_likelihoods(self, rss: Readings) -> Singles:
        return np.array([self.log_likelihood(scan) for scan in rss])

    def log_likelihood(self, scan: Readings) -> Singles:
        """A scan's log-likelihood at each point, whatever the gain of the phone."""
        scan = scan[self.columns]
        heard = np.flatnonzero(~np.isnan(scan))
        scale = READINGS / (self.distinctness[heard].sum() + 1)
        weights = scale * self.distinctness[heard]
        misfit, precision = scan[heard, None] - self.mean[heard], self.precision[heard]
        gain = weights @ (misfit * precision) / (weights @ precision + GAIN**-2)
        squares = (misfit - gain) ** 2 * precision
        unlikely = (TAIL + 1) * weights @ np.log(1 + squares / TAIL) + (gain / GAIN) ** 2
        likelihood: Singles = scale * self.silence + weights @ self.hearing[heard] - unlikely / 2
        return likelihood


class RadioField:
    """Fitted to the scans of one building and one kind of radio."""

    def __init__(self, radio_map: RadioMap) -> None:
        places = radio_map.places
        by_spot = gather(places.xy, places.floor, SPOT, MOST_SPOTS)
        scans = by_spot.sum(axis=1)[:, None]
        usual = by_spot @ strengths(radio_map.rss) / scans
        self._columns = _chosen_transmitters(radio_map.rss, usual)
        self._distinctness = distinctness(usual[:, self._columns])
        rss = radio_map.rss[:, self._columns]
        heard, rss = ~np.isnan(rss), np.nan_to_num(rss)
        self._weakest = float(np.percentile(rss[heard], WEAKEST_PERCENTILE))

        self._spots = by_spot @ np.column_stack([places.xy, places.floor]) / scans
        hits = by_spot @ heard.astype(np.float32)
        strength = by_spot @ rss / np.maximum(hits, 1)
        # How often even a strong transmitter is missed, which has nothing to do with the place.
        strong = (hits > 0) & (strength >= np.percentile(strength[hits > 0], 75))
        self._missed = float(np.clip(1 - hits[strong].sum() / (scans * strong).sum(), 0.05, 0.8))
        rss -= heard * _gains(rss, heard, by_spot, radio_map.walk)[:, None]
        covariance = self._covariance(self._spots) + np.diag(FADING**2 + NOISE**2 / scans[:, 0]).astype(float)
        self._inverse = np.linalg.inv(covariance).astype(np.float32)
        self._fit(by_spot @ rss, hits, scans)

    def _fit(self, totals: Singles, hits: Singles, scans: Singles) -> None:
        """Expectation-maximisation: the strengths that were missed are filled in from the fit so far."""
        floors = np.unique(self._spots[:, 2])
        grid = Grid.around(self._spots[:, :2], SITE_MARGIN, SITE_SPACING, MOST_SITES // len(floors))
        sites = np.vstack([_on_floor(grid.points, floor) for floor in floors])
        all_curves = np.array([self._curves(self._spots, sites, losses) for losses in LOSSES])
        own = (all_curves * (self._inverse @ all_curves)).sum(axis=1)[:, :, None] / 2
        share, sureness = 1 - hits / scans, np.diag(self._inverse)[:, None]
        fitted = np.where(hits > 0, totals / np.maximum(hits, 1), self._weakest - 2 * NOISE)
        spread = np.full_like(sureness, NOISE)
        loudest = np.argsort(-hits.sum(axis=0), kind="stable")[:LOUDEST]
        for _ in range(ROUNDS):
            filled = (totals / scans + share * self._if_missed(fitted, spread)).astype(np.float32)
            weighted = self._inverse @ filled
            # Only the transmitters heard most have a say in the losses: the others are mostly filled in.
            best = int((all_curves.mT @ weighted[:, loudest] - own).max(axis=1).sum(axis=1).argmax())
            curves, self._losses = all_curves[best], LOSSES[best]
            fit = curves.T @ weighted - own[best]
            odds = np.exp(np.maximum(fit - fit.max(axis=0), -30))
            odds /= odds.sum(axis=0)
            pull = self._inverse @ (filled - curves @ odds)
            # Where a transmitter was never heard, only the other spots can say how weak it is.
            fitted = filled - pull * np.where(hits > 0, FADING**2, 1 / sureness)
            spread = np.sqrt(np.where(hits > 0, NOISE**2, NOISE**2 + 1 / sureness))
        quantiles = (np.arange(DRAWS) + 0.5) / DRAWS
        drawn = np.array([np.searchsorted(each, quantiles) for each in np.cumsum(odds, axis=0).T])
        kept, drawn = np.unique(drawn, return_inverse=True)
        self._sites, self._site_curves, self._strengths = sites[kept], curves[:, kept], filled
        rows = np.repeat(np.arange(len(drawn)), DRAWS)
        self._mixture = sparse.csr_array((np.full(drawn.size, 1 / DRAWS, np.float32), (rows, drawn.ravel())))

    def expect(self, xy: Floats, floor: int) -> Expectation:
        # In blocks that fit the processor's cache.
        blocks = np.array_split(_on_floor(xy, floor), len(xy) // 200 + 1)
        mean, variance = np.concatenate([self._predict(block) for block in blocks], axis=2)
        chance = self._chance_of_missing((self._weakest - mean) / np.sqrt(variance))
        missing = np.log(chance) * np.float32(SILENCE_WEIGHT)
        hearing, silence = -np.log(variance) / 2 - missing, self._distinctness @ missing
        return Expectation(self._columns, self._distinctness, mean, 1 / variance, hearing, silence)

    def _predict(self, points: Floats) -> tuple[Singles, Singles]:
        """The mean and the variance of each transmitter's strength at each point."""
        covariance = self._covariance(points)
        kriging = self._inverse @ covariance
        beyond = self._curves(self._sites, points, self._losses) - self._site_curves.T @ kriging
        trend = self._mixture @ beyond
        mean = self._strengths.T @ kriging + trend
        unexplained = POWER_SPREAD**2 + SHADOWING**2 - (kriging * covariance).sum(axis=0)
        variance = np.maximum(self._mixture @ beyond**2 - trend**2 + unexplained, 0) + NOISE**2 + FADING**2
        return mean, variance

    def _chance_of_missing(self, shortfall: Singles) -> Singles:
        chance: Singles = self._missed + (1 - self._missed) * ndtr(shortfall)
        return chance

    def _if_missed(self, mean: Singles, spread: Singles) -> Singles:
        """The expected strength of a transmitter that a scan did not hear."""
        shortfall = (self._weakest - mean) / spread
        density = (1 - self._missed) * np.exp(-(shortfall**2) / 2) / np.sqrt(2 * np.pi)
        expected: Singles = mean - spread * density / self._chance_of_missing(shortfall)
        return expected

    def _covariance(self, points: Floats) -> Singles:
        """The covariances with these points, in a row for each spot."""
        metres = cdist(self._spots[:, :2], points[:, :2]).astype(np.float32)
        floors = np.abs(self._spots[:, 2:] - points[:, 2]).astype(np.float32)
        alike = np.exp(floors * math.log(ACROSS_FLOORS) - metres / SHADOW_REACH)
        covariance: Singles = POWER_SPREAD**2 + SHADOWING**2 * alike
        return covariance

    def _curves(self, points: Floats, others: Floats, losses: tuple[float, float]) -> Singles:
        """dBm by path loss alone, between each point and each of the others."""
        x, y, floors = (
            np.subtract.outer(*pair, dtype=np.float32) for pair in zip(points.T, others.T, strict=True)
        )
        metres = np.sqrt(x * x + y * y + (STOREY * floors) ** 2 + CEILING**2)
        loss = DECADE_LOSS / math.log(10) * np.log(metres) + losses[0] * metres + losses[1] * np.abs(floors)
        curves: Singles = self._weakest + POWER - loss
        return curves


def _chosen_transmitters(rss: Readings, usual: Readings) -> Integers:
    """The columns of those heard often enough. If they are too many, a sample that favours distinct ones."""
    times_heard = np.count_nonzero(~np.isnan(rss), axis=0)
    columns = np.flatnonzero(times_heard >= min(FEWEST_SCANS, times_heard.max()))
    if len(columns) <= MOST_TRANSMITTERS:
        return columns
    total = np.cumsum(np.sqrt(distinctness(usual[:, columns])))
    return columns[np.unique(np.searchsorted(total, np.linspace(total[0], total[-1], MOST_TRANSMITTERS)))]


def _on_floor(xy: Floats, floor: float) -> Floats:
    return np.column_stack([xy, np.full(len(xy), floor)])


def _gains(rss: Readings, heard: Flags, by_spot: "sparse.csr_array", walk: Integers) -> Singles:
    """For each scan, the decibels by which its walk's phone heard more than others did at the same spots."""
    gains = np.zeros(len(walk), dtype=np.float32)
    hits = np.maximum(by_spot @ heard.astype(np.float32), 1)
    for _ in range(8):
        usual = by_spot.T @ (by_spot @ (rss - heard * gains[:, None]) / hits)
        excess = ((rss - usual) * heard).sum(axis=1)
        of_walks = np.bincount(walk, excess) / (np.bincount(walk, heard.sum(axis=1)) + GAIN_READINGS)
        gains = of_walks[walk].astype(np.float32)
    return gains

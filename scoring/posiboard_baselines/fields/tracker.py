"""The causal `multisensor`: the particle filter run forwards only, on the steps that the past shows."""

import numpy as np

from posiboard_baselines.causal import MEMORY, between
from posiboard_baselines.fields.model import Model
from posiboard_baselines.fields.observations import UNSTEPPED, WORST_GNSS, gnss_log_likelihood
from posiboard_baselines.fields.site import Level
from posiboard_baselines.fields.walkers import RESCUE_SHARE, Walkers, rescue, take_step
from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.motion.particles import ParticleFilter, enough
from posiboard_baselines.motion.steps import QUICKEST_STEP, SLOWEST_STEP, Steps
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.radio.scans import BEACON_WINDOW
from posiboard_baselines.task import Recording
from posiboard_scoring.arrays import Floats

PARTICLES = 6_000
#: Seconds between updates of the filter. In between, the walker is taken to go on as before.
INTERVAL = BEACON_WINDOW
#: Seconds of the past from which steps and heading are read.
MOTION_WINDOW = 40.0
#: The share of the scans' evidence that places fresh particles which is kept from one update to the next.
FADING = 0.7


class Tracker:
    """A `Follower`."""

    def __init__(self, model: Model) -> None:
        self._model, self._rng = model, model.survey.task.generator()
        self._cloud: ParticleFilter[Walkers] | None = None
        self._level: Level | None = None
        #: The time up to which lines have been used, and that of the last step taken.
        self._updated = self._stepped = -np.inf
        #: Rows of a scan's time and its evidence for each level.
        self._votes = np.zeros((0, 1 + len(model.levels)))
        #: Over the building's grid, by the latest scans.
        self._recent: Floats | float = 0.0
        #: By sensor, the time of the last scan used.
        self._heard: dict[str, float] = {}
        self._xy, self._velocity = np.zeros(2), np.zeros(2)

    def __call__(self, past: Recording) -> LocalTrack | None:
        now = past.span[1]
        if (due := now // INTERVAL * INTERVAL) > max(self._updated, past.span[0]):
            self._update(between(past, past.span[0], due))
            self._updated = due
        if self._cloud is None or self._level is None:
            return None
        xy = self._xy + self._velocity * (now - max(self._stepped, past.span[0]))
        return LocalTrack(np.array([now]), xy[None], np.array(self._level[1:]), np.array(self._level[:1]))

    def _update(self, past: Recording) -> None:
        now, model = past.span[1], self._model
        new = between(past, self._updated, now)
        self._follow_level(past, new)
        if (level := self._level) is None:
            return
        steps, grid = model.steps_of(between(past, now - MOTION_WINDOW, now)), model.site.grids[level[0]]
        fit = np.zeros(len(grid.points))
        for radio_map in model.site.radio_maps:
            fit += self._scans_fit(radio_map, new, steps, level)
        self._recent = FADING * self._recent + fit
        count = enough(PARTICLES, steps.knows_north)
        if self._cloud is None:
            start = grid.draw(self._recent + model.walkable(level, grid), count, self._rng)
            self._cloud = ParticleFilter(Walkers.starting(start, steps.knows_north, self._rng), self._rng)
            self._stepped = now
        else:
            self._walk(self._cloud, steps, level, now)
            if fit.any():
                fresh = grid.draw(
                    self._recent + model.walkable(level, grid), int(RESCUE_SHARE * count), self._rng
                )
                rescue(self._cloud, fresh)
                self._cloud.weigh(grid.interpolate(fit, self._cloud.particles.xy))
        time, xy, accuracy = model.survey.task.frame.gnss_fixes(new["GNSS"], WORST_GNSS)
        if len(time):
            novelty = steps.stops(np.array([self._updated, now]).clip(past.span[0]))[1][1]
            self._cloud.weigh(novelty * gnss_log_likelihood(xy[-1], accuracy[-1], self._cloud.particles.xy))
        self._xy = self._cloud.weights @ self._cloud.particles.xy
        self._cloud.resample()

    def _follow_level(self, past: Recording, new: Recording) -> None:
        model = self._model
        if not len(scans := model.site.radio_maps[0].scans_of(new)):
            return
        votes = np.vstack([self._votes, np.column_stack([scans.time, model.level_evidence(scans.rss)])])
        self._votes = votes[votes[:, 0] >= min(past.span[0], scans.time[0])]
        levels = model.follow_levels(past, self._votes[:, 0], self._votes[:, 1:])
        (level,) = levels.at(np.array(past.span[1:]))
        if self._level and level[0] != self._level[0]:
            # Each building has a grid of its own.
            self._recent = 0.0
        self._level = level

    def _scans_fit(self, radio_map: RadioMap, new: Recording, steps: Steps, level: Level) -> Floats | float:
        if not len(scans := radio_map.scans_of(new)):
            return 0.0
        sensor = radio_map.sensor
        _, novelty = steps.stops(
            np.concatenate([[self._heard.get(sensor, scans.time[0] - MEMORY)], scans.time])
        )
        self._heard[sensor] = scans.time[-1]
        weight = UNSTEPPED if len(steps) and not steps.length[-1] else 1
        return np.asarray(
            weight * novelty[1:].clip(0) @ self._model.log_likelihoods(sensor, scans.rss, level)
        )

    def _walk(self, cloud: ParticleFilter[Walkers], steps: Steps, level: Level, now: float) -> None:
        # A step is found again in each window, at nearly the same time.
        for step in np.flatnonzero(
            (steps.time > self._stepped + QUICKEST_STEP * 0.8) & (steps.time <= now)
        ).tolist():
            take_step(cloud, self._model, level, steps, step)
            cloud.resample()
            self._stepped = steps.time[step]
        walking = len(steps) and now - steps.time[-1] < SLOWEST_STEP
        self._velocity = steps.moves[-1] / steps.duration[-1] if walking else np.zeros(2)

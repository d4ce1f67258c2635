"""The path of a whole walk: the median of a particle filter run forwards and one run backwards."""

import numpy as np

from posiboard_baselines.fields.lookahead import LEG, Lookahead
from posiboard_baselines.fields.observations import Observations
from posiboard_baselines.fields.walkers import RESCUE_SHARE, Walkers, rescue, take_step
from posiboard_baselines.motion.particles import ParticleFilter, draw, enough
from posiboard_baselines.series import geometric_median
from posiboard_scoring.arrays import Floats

PARTICLES = 5_000
#: The stops after which some particles are placed afresh.
RESCUE_EVERY = 3 * LEG
#: The positions that stand for each filter at a stop.
SAMPLES = 100
#: Metres within which those are averaged. Between places farther apart the estimate takes the likelier.
MEAN_WITHIN = 3.0


def smoothed_path(observed: Observations, rng: np.random.Generator) -> Floats:
    """A position for each stop."""
    stops = range(len(observed.steps) + 1)
    both = np.hstack([_follow(observed, stops, rng), _follow(observed, stops[::-1], rng)[::-1]])
    return geometric_median(both.swapaxes(0, 1), MEAN_WITHIN)


def _follow(observed: Observations, stops: range, rng: np.random.Generator) -> Floats:
    """Equally likely positions for each stop.

    Each particle is lent the weight that the lookahead expects for it, and pays that back as it goes.
    """
    steps, ahead = observed.steps, Lookahead.of(observed, stops)
    count = enough(PARTICLES, steps.knows_north)
    walkers = Walkers.starting(ahead.grid.draw(ahead.fits[stops[0]], count, rng), steps.knows_north, rng)
    walkers.advance = ahead.at(stops[0], walkers.xy)
    cloud = ParticleFilter(
        walkers, rng, summary=lambda weights, xy: xy[draw(weights, SAMPLES, rng)].astype(float)
    )
    for done, stop in enumerate(stops):
        if done:
            step = min(stop, stop - stops.step)
            take_step(cloud, observed.model, observed.levels[stop], steps, step, stops.step)
        if done and done % RESCUE_EVERY == 0:
            rescue(cloud, ahead.grid.draw(ahead.fits[stop], int(RESCUE_SHARE * count), rng))
        walkers = cloud.particles
        cloud.weigh(observed.log_likelihood(stop, walkers.xy))
        if stop in ahead.fits:
            advance = ahead.at(stop, walkers.xy)
            cloud.weigh(advance - walkers.advance)
            walkers.advance = advance
        cloud.record()
    return cloud.backtrack()

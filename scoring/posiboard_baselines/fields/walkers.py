"""The particles of `multisensor`, and how a step moves and weighs them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from posiboard_baselines.fields.grid import Singles
from posiboard_baselines.fields.magnetic import unknown_bias
from posiboard_baselines.fields.model import Model
from posiboard_baselines.fields.site import Level
from posiboard_baselines.fields.trust import MAGNETIC
from posiboard_baselines.motion.particles import Gait, ParticleFilter, Particles
from posiboard_baselines.motion.steps import Steps
from posiboard_scoring.arrays import Floats

WALKING = Gait(heading=0.2, stride=0.09, heading_drift=0.016, jitter=0.1)
#: Without steps the walker may move this far in any direction each second.
WANDERING = Gait(jitter=1.0)
#: In log-likelihood, and not a ban, because real plans lack some doors. A thin wall is paid for once, and a
#: solid area for every step in it.
WALL_PENALTY, SOLID_PENALTY = 6.0, 1.0
#: In case the particles are lost: the share that is placed afresh now and then, and its log odds.
RESCUE_SHARE, RESCUE_ODDS = 0.04, -8.0


@dataclass(eq=False)
class Walkers(Particles):
    #: Of the magnetometer.
    bias: Singles
    #: The part of its log-weight that a particle has been lent for measurements still to come.
    advance: Floats

    @classmethod
    def starting(cls, xy: Floats, knows_north: bool, rng: np.random.Generator) -> Self:
        return cls.at(xy, WALKING, knows_north, rng, bias=unknown_bias(len(xy)), advance=np.zeros(len(xy)))


def take_step(
    cloud: ParticleFilter[Walkers], model: Model, level: Level, steps: Steps, step: int, direction: int = 1
) -> None:
    """A `direction` of -1 takes the step backwards."""
    walkers, length, heading = cloud.particles, steps.length[step] * direction, steps.heading[step]
    before, gait = walkers.xy, WALKING if length else WANDERING
    walkers.xy = walkers.strides(length, heading, gait, steps.knows_north, cloud.rng)
    if walls := model.plans(*level):
        cloud.forbid(walls.crossed(before, walkers.xy), SOLID_PENALTY if walls.filled else WALL_PENALTY)
    if np.isfinite(steps.field[step]).all() and (field := model.site.magnetic(*level)):
        middle, facing = (before + walkers.xy) / 2, heading + walkers.heading_offset
        cloud.weigh(model.trust[MAGNETIC] * field.observe(middle, facing, steps.field[step], walkers.bias))


def rescue(cloud: ParticleFilter[Walkers], xy: Floats) -> None:
    """Moves the weakest particles to these positions."""
    rows = cloud.scatter(xy, RESCUE_ODDS)
    cloud.particles.bias[rows] = unknown_bias(len(rows))

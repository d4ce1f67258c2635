"""A particle filter that follows a walker's steps, and two ways to smooth its result.

A method drives the filter itself. For each step it moves `filter.particles`, by `strides` and by any rule
of its own, weighs them by what was measured, and calls `record`. Then `backtrack` gives the path.
"""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import logsumexp

from posiboard_scoring.arrays import Flags, Floats, Integers


@dataclass(frozen=True)
class Gait:
    """How far dead reckoning is off, as standard deviations."""

    #: Radians and a share of the step's length, at the start of a walk.
    heading: float = 0.2
    stride: float = 0.08
    #: How much those two change in a step.
    heading_drift: float = 0.012
    stride_drift: float = 0.006
    #: Metres in any direction, anew for each step.
    jitter: float = 0.08


#: Steps after which an error of the heading or of the stride is mostly forgotten.
PERSISTENCE = 400


def enough(particles: int, knows_north: bool) -> int:
    """The number of particles to use. With no compass it takes more, as they must cover every heading."""
    return particles if knows_north else 3 * particles


@dataclass(eq=False)
class Particles:
    """One row for each guess at the walker's state. A subclass may add arrays of its own."""

    xy: Floats
    #: Radians to add to the measured heading.
    heading_offset: Floats
    #: The factor on the measured length of a step.
    stride: Floats

    @classmethod
    def at(
        cls, xy: Floats, gait: Gait, knows_north: bool, rng: np.random.Generator, **more: NDArray[np.generic]
    ) -> Self:
        count = len(xy)
        offset = rng.normal(0, gait.heading, count) if knows_north else rng.uniform(-np.pi, np.pi, count)
        return cls(xy, offset, rng.normal(1, gait.stride, count), **more)

    def __len__(self) -> int:
        return len(self.xy)

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(*(column.take(rows, axis=0) for column in vars(self).values()))

    def strides(
        self, length: float, heading: float, gait: Gait, knows_north: bool, rng: np.random.Generator
    ) -> Floats:
        """Where one step would take each particle. Its errors drift, but the caller moves it."""
        # Uniform noise is several times cheaper to draw, and a few steps of it add up to a normal one.
        noise = (rng.random((4, len(self)), dtype=np.float32) - 0.5) * 12**0.5
        self.heading_offset += gait.heading_drift * noise[0] - knows_north * self.heading_offset / PERSISTENCE
        self.stride += gait.stride_drift * noise[1] - (self.stride - 1) / PERSISTENCE
        angle, metres = (heading + self.heading_offset).astype(np.float32), length * self.stride
        east = metres * np.cos(angle) + gait.jitter * noise[2]
        north = metres * np.sin(angle) + gait.jitter * noise[3]
        ends: Floats = self.xy + np.column_stack([east, north])
        return ends


State = TypeVar("State", bound=Particles)


class ParticleFilter(Generic[State]):
    """`memory` is how many records back the path may still change, which bounds the memory of a long walk.

    `summary` makes a record's entry in the path from its weights and positions. By default it is their mean.
    """

    def __init__(
        self,
        particles: State,
        rng: np.random.Generator,
        memory: int = 300,
        summary: Callable[[Floats, NDArray[np.float32]], Floats] = np.matmul,
    ) -> None:
        self.particles = particles
        self.log_weight = np.zeros(len(particles))
        self.rng = rng
        self._memory, self._summary = memory, summary
        self._settled: list[Floats] = []
        #: The row in the last record from which each particle descends.
        self._parents = np.arange(len(particles))
        #: The positions of each record, and their parents.
        self._history: deque[tuple[NDArray[np.float32], NDArray[np.int32]]] = deque()

    @property
    def weights(self) -> Floats:
        weights: Floats = np.exp(self.log_weight - self.log_weight.max())
        weights /= weights.sum()
        return weights

    def weigh(self, log_likelihood: Floats | NDArray[np.float32]) -> None:
        self.log_weight += log_likelihood

    def forbid(self, ruled_out: Flags, penalty: float) -> None:
        """Penalise particles steeply without removing them, so that the filter survives a wrong map."""
        self.log_weight -= penalty * ruled_out

    def replace(self, rows: Integers) -> None:
        """Make these particles copies of others, each of which shares its weight with its copies."""
        self.log_weight[rows] = -np.inf
        donors = self.draw(len(rows))
        self.log_weight -= np.log1p(np.bincount(donors, minlength=len(self.particles)))
        for column in (*vars(self.particles).values(), self._parents, self.log_weight):
            column[rows] = column[donors]

    def scatter(self, xy: Floats, log_odds: float) -> Integers:
        """Replace the weakest particles and move them to `xy`. Returns their rows.

        Together they get these odds against the rest, so they matter only if the rest turn out to be lost.
        """
        rows = np.argpartition(self.log_weight, len(xy))[: len(xy)]
        self.replace(rows)
        self.particles.xy[rows] = xy
        self.log_weight[rows] = logsumexp(self.log_weight) - np.log(len(xy)) + log_odds
        return rows

    def draw(self, count: int) -> Integers:
        """Rows in proportion to their weights."""
        return draw(self.weights, count, self.rng)

    def record(self) -> None:
        """Add the present positions to the path, and resample."""
        self._history.append((self.particles.xy.astype(np.float32), self._parents.astype(np.int32)))
        self._parents = np.arange(len(self.particles))
        self.resample()
        if len(self._history) > self._memory * 4 // 3:
            for position in self._recent_path()[: -self._memory]:
                self._settled.append(position)
                self._history.popleft()

    def resample(self) -> None:
        """Draws the particles anew, if few of them carry the weight."""
        weights = self.weights
        if weights @ weights * len(weights) > 2:
            rows = draw(weights, len(weights), self.rng)
            self.particles, self._parents = self.particles[rows], self._parents[rows]
            self.log_weight = np.zeros(len(rows))

    def backtrack(self) -> Floats:
        """For each record, the summary of the ancestors of the particles that are alive now."""
        return np.array([*self._settled, *self._recent_path()])

    def _recent_path(self) -> Floats:
        weights = np.bincount(self._parents, self.weights, minlength=len(self._parents))
        path = []
        for positions, parents in reversed(self._history):
            path.append(self._summary(weights.astype(np.float64, copy=False), positions))
            weights = np.bincount(parents, weights, minlength=len(weights))
        return np.array(path[::-1])


def draw(weights: Floats, count: int, rng: np.random.Generator) -> Integers:
    """Systematic resampling: `count` indices, ascending, each as often as its weight asks to within one."""
    total = np.cumsum(weights, dtype=np.float64)
    reached = np.minimum(total * (count / total[-1]) + rng.random(), count).astype(np.int64)
    reached[-1] = count
    return np.repeat(np.arange(len(weights)), np.diff(reached, prepend=0))


def simulate_backwards(
    clouds: Sequence[Floats], moves: Floats, spread: Floats | float, rng: np.random.Generator, paths: int = 40
) -> Floats:
    """The mean of paths drawn backwards, each through the particles that lead best to its next point.

    `clouds` has, for each time, a few hundred equally likely positions in any number of dimensions, as
    `filter.particles.xy[filter.draw(300)]`. `moves` has the expected displacement from each time to the next,
    and `spread` its standard deviation on each axis. Unlike backtracking, this keeps early particles in play.
    """
    chosen = clouds[-1][rng.integers(len(clouds[-1]), size=paths)]
    path = [chosen.mean(axis=0)]
    for cloud, move in zip(clouds[-2::-1], moves[::-1], strict=True):
        misfit = (((chosen - move)[:, None] - cloud) / spread) ** 2
        misfit = misfit.sum(axis=2)
        odds = np.cumsum(np.exp((misfit.min(axis=1, keepdims=True) - misfit) / 2), axis=1)
        chosen = cloud[(odds < rng.random((paths, 1)) * odds[:, -1:]).sum(axis=1)]
        path.append(chosen.mean(axis=0))
    return np.array(path[::-1])

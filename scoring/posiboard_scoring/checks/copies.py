"""Finds hidden landmarks that were copied into public ground truth, rounded or on another clock.

Positions alone prove nothing, since surveyors walk a route many times. But nobody walks it twice in the same
rhythm. So a copy is a pair of tracks that reach the same places at one constant difference of time, more
often than chance explains among all the pairs that share places.
"""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from posiboard_scoring.arrays import Floats, Integers
from posiboard_scoring.checks.nearby import PointIndex, points_of, units_per_metre
from posiboard_scoring.track import Track

Key = TypeVar("Key")

#: A copy's positions may be off by this much, or by their rounding up to the second figure.
_LEAST_METRES, _MOST_METRES = 0.5, 8.0
_FINEST_SECONDS = 0.001
#: Two honest walks differ in the time between two landmarks by about this much, or by this share of it.
_HONEST_SECONDS, _HONEST_SHARE = 1.0, 0.1
#: How often they agree in it to the second.
_MOST_CHANCE = 0.4
#: Where all times are whole seconds, walks that agree so often are a steady surveyor's, and go on agreeing.
_STEPS_TO_TELL_STEADINESS, _STEADY_CHANCE = 5, 0.7
#: How many honest pairs may be expected to agree so well, in a whole track and in a part of one.
_WHOLE_BY_CHANCE, _PART_BY_CHANCE = 0.03, 1e-4
_ARRIVALS_AT_ONCE = 200
#: Absurd values are cut down to this, so that no difference or rounding overflows.
_LARGEST = 1e200


@dataclass(frozen=True)
class Copy(Generic[Key]):
    hidden: Key
    public: Key


def find_copies(hidden: Mapping[Key, Track], public: Mapping[Key, Track]) -> list[Copy[Key]]:
    """Find the hidden tracks that a public one copies. Only tracks that share places are compared."""
    own_keys, other_keys = ([key for key, track in each.items() if len(track)] for each in (hidden, public))
    if not own_keys or not other_keys:
        return []
    own, others = _Routes([hidden[key] for key in own_keys]), _Routes([public[key] for key in other_keys])
    pairs_sharing: Counter[int] = Counter()
    suspects = []
    for rows in own.batches():
        for first, second, shared, agreeing, one_clock in _agreements(own, rows, others, pairs_sharing):
            excess = _chance_over_limit(own.rhythm(first), others.rhythm(second), shared, agreeing, one_clock)
            suspects.append((Copy(own_keys[first], other_keys[second]), shared, excess))
    return [copy for copy, shared, excess in suspects if excess + math.log(pairs_sharing[shared]) < 0]


class _Rhythm(NamedTuple):
    """The timing of one track."""

    arrivals: int
    #: The median time between two landmarks.
    step: float
    #: The times' resolution.
    tick: float
    #: Positions written by a clock, and not at a press of a button, have no rhythm of their own.
    is_sampled: bool


class _Routes:
    """The arrivals of many tracks at each place, one track after another."""

    def __init__(self, tracks: Sequence[Track]) -> None:
        counts = np.array([len(each) for each in tracks])
        starts, owners = np.cumsum(counts) - counts, np.repeat(np.arange(len(tracks)), counts)
        time = np.concatenate([each.time for each in tracks]).clip(-_LARGEST, _LARGEST)
        points = points_of(tracks).clip(-_LARGEST, _LARGEST)
        is_first = np.diff(owners, prepend=-1) > 0

        steps = np.where(is_first, 0, np.diff(time, prepend=0))
        # In each track the zero of its first landmark sorts first, and its steps follow.
        ordered = steps[np.lexsort((steps, owners))]
        self.steps = (ordered[starts + counts // 2] + ordered[starts + (counts + 1) // 2 - (counts == 1)]) / 2
        # From the steps, since a shift of the clock adds digits to every time.
        self.ticks = _resolutions(np.where(counts[owners] == 1, time, steps), starts, 3)
        is_usual = ~is_first & (np.abs(steps - self.steps[owners]) < _FINEST_SECONDS / 2)
        is_regular = 2 * np.bincount(owners, is_usual) > counts - 1
        self.is_sampled = (counts > 2) & ((self.steps < _HONEST_SECONDS) | is_regular)

        metre = np.array([units_per_metre(each) for each in tracks])
        rounding = 0.51 * _resolutions(points.ravel(), 2 * starts, tracks[0].coordinates.decimals)
        radii = np.clip(rounding, np.where(self.is_sampled, 0, _LEAST_METRES * metre), _MOST_METRES * metre)

        # Staying in one place would agree with any other stay there.
        arrives = is_first | np.diff(points, axis=0, prepend=0).any(axis=1)
        self.owners, self.time, self.points = owners[arrives], time[arrives], points[arrives]
        self.radii, self.arrivals = radii[self.owners], np.bincount(self.owners)

    def rhythm(self, track: int) -> _Rhythm:
        columns = self.arrivals, self.steps, self.ticks, self.is_sampled
        return _Rhythm(*(each[track].item() for each in columns))

    def batches(self) -> list[Integers]:
        """The rows of a few whole tracks at a time, which bounds the memory that their pairs take."""
        batch = ((np.cumsum(self.arrivals) - 1) // _ARRIVALS_AT_ONCE)[self.owners]
        return np.split(np.arange(len(batch)), np.flatnonzero(np.diff(batch)) + 1)

    @cached_property
    def _indexes(self) -> list[tuple[Integers, float, PointIndex]]:
        """One index for each size of radius, so that one coarse track does not widen every search."""
        sizes = np.floor(np.log2(self.radii))
        groups = [np.flatnonzero(sizes == size) for size in np.unique(sizes)]
        return [(rows, float(self.radii[rows].max()), PointIndex(self.points[rows])) for rows in groups]

    def same_places(self, points: Floats, radii: Floats) -> tuple[Integers, Integers]:
        """The pairs at one place, as (rows of `points`, rows of these routes)."""
        given, own = [], []
        for rows, radius, index in self._indexes:
            asked, found = index.pairs_near(points, np.maximum(radii, radius))
            given.append(asked)
            own.append(rows[found])
        return np.concatenate(given), np.concatenate(own)


def _agreements(
    hidden: _Routes, rows: Integers, public: _Routes, pairs_sharing: Counter[int]
) -> Iterator[tuple[int, int, int, int, bool]]:
    """(hidden track, public track, places shared, how many agree in time, whether on one clock).

    It also counts, in `pairs_sharing`, the pairs of tracks by how many places they share.
    """
    own, theirs = public.same_places(hidden.points[rows], hidden.radii[rows])
    pairs = hidden.owners[rows[own]] * len(public.arrivals) + public.owners[theirs]
    tracks, pairs = np.unique(pairs, return_inverse=True)
    shared = np.bincount(np.unique(pairs * len(rows) + own) // len(rows))
    pairs_sharing.update(shared.tolist())

    shifts = hidden.time[rows[own]] - public.time[theirs]
    order = np.lexsort((shifts, pairs))
    pairs, shifts = pairs[order], shifts[order]
    first, second = np.divmod(tracks[pairs], len(public.arrivals))
    ticks = hidden.ticks[first], public.ticks[second]
    slack = np.where(ticks[0] == ticks[1], 0, np.maximum(*ticks)) + 1.1 * _FINEST_SECONDS
    # Complex numbers sort by their real part first, so one search finds each shift's like in its pair.
    ends = np.searchsorted(pairs + 1j * shifts, pairs + 1j * (shifts + slack), side="right")
    agreeing = np.minimum(ends - np.arange(len(ends)), np.minimum(shared[pairs], public.arrivals[second]))
    on_one_clock = (shifts >= -slack) & (shifts[ends - 1] <= slack)
    # With the clock free, one landmark always agrees, and a second too often does.
    telling = (agreeing >= 3) | (on_one_clock & (agreeing >= np.minimum(2, hidden.arrivals[first])))
    best = np.flatnonzero(telling)
    best = best[np.argsort(-agreeing[best], kind="stable")]
    kinds = (2 * first[best] + ~on_one_clock[best]) * len(public.arrivals) + second[best]
    best = best[np.unique(kinds, return_index=True)[1]]
    columns = first[best], second[best], shared[pairs[best]], agreeing[best], on_one_clock[best]
    return zip(*(each.tolist() for each in columns), strict=True)


def _chance_over_limit(first: _Rhythm, second: _Rhythm, shared: int, agreeing: int, one_clock: bool) -> float:
    """The logarithm of the chance that an honest pair agrees so well, divided by the limit on that."""
    shorter = min(first.arrivals, second.arrivals)
    if (first.is_sampled or second.is_sampled) and 2 * agreeing <= shorter:
        return math.inf
    spread = max(_HONEST_SECONDS, _HONEST_SHARE * min(first.step, second.step))
    each = min((max(first.tick, second.tick) + _FINEST_SECONDS) / spread, _MOST_CHANCE)
    if agreeing >= shorter:
        choices, limit = 0.0, _WHOLE_BY_CHANCE
    else:
        choices = math.lgamma(shared + 1) - math.lgamma(agreeing + 1) - math.lgamma(shared - agreeing + 1)
        limit = _PART_BY_CHANCE
    steps = agreeing - (not one_clock)
    steady = max(0, steps - _STEPS_TO_TELL_STEADINESS) if min(first.tick, second.tick) >= spread else 0
    chance = (steps - steady) * math.log(each) + steady * math.log(_STEADY_CHANCE)
    return choices + chance - math.log(limit)


def _resolutions(values: Floats, starts: Integers, most_decimals: int) -> Floats:
    """For the values from each start to the next, the largest of 1, 0.1, 0.01... that divides them all."""
    found = np.full(len(starts), 10.0**-most_decimals)
    for decimals in reversed(range(most_decimals)):
        rests = np.maximum.reduceat(np.abs(values - values.round(decimals)), starts)
        found[rests < 10.0**-most_decimals / 100] = 10.0**-decimals
    return found

"""Learns from the training walks how far each source of evidence can be trusted at this site.

Walks are left out in turn, and cut into stretches. Each stretch is laid on its true place and on a few
hundred wrong ones, and every source scores them all. The weights are those under which the true places are
likeliest. So a source counts for less where it is often wrong, or where it repeats itself or another source.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax

from posiboard_baselines.fields.magnetic import unknown_bias
from posiboard_baselines.fields.site import RADIO_MODELS, Level, SiteFields, Source
from posiboard_baselines.motion.steps import Steps
from posiboard_baselines.motion.survey import Course, TrainingMotion
from posiboard_baselines.motion.walls import Plans
from posiboard_baselines.radio.scans import TRANSMITTER_COLUMNS, Scans
from posiboard_scoring.arrays import Floats

#: What each source's log-likelihood counts for, for each step walked.
Trust = Mapping[Source, float]

MAGNETIC: Final = ("MAGN", "field")
_OF_RADIO = {"path loss": 0.03, "interpolated": 0.2, "neighbours": 0.03}
#: Stands where the training walks say little, and is the unit in which each weight is learned.
USUAL_TRUST: Final[Trust] = {
    **{(sensor, model): _OF_RADIO[model] for sensor in TRANSMITTER_COLUMNS for model in RADIO_MODELS},
    ("survey", "building"): 0.007,
    ("survey", "floor"): 0.02,
    MAGNETIC: 1.0,
}
#: How far a weight is expected to lie from the usual one, as a share of that.
LEEWAY = 1.0
FOLDS, MOST_STRETCHES = 5, 200
#: The steps of a stretch, at most and at least.
LONGEST, SHORTEST = 40, 8
#: Metres by which wrong places are scattered around the true one, and how many there are of each scatter.
#: The closest scatter counts as right, since a training walk is itself placed no better.
SCATTERS, PLACES = np.array([1.5, 4.0, 12.0, 40.0]), 120
#: What the steps of a stretch cost in all, if every one is inside a wall.
IN_WALLS = 12.0
#: A stretch given less chance than this hardly counts, or a few odd walks would discredit every source.
HOPELESS = 0.05
#: The learned weights are multiplied by this, since they were learned with a fifth of the walks left out.
BOLDNESS = 1.25


@dataclass(frozen=True, eq=False)
class _Stretch:
    level: Level
    steps: Steps
    #: The middle of each step.
    xy: Floats


def learn_trust(site: SiteFields, survey: TrainingMotion, plans: Plans) -> Trust:
    task, rng = survey.task, survey.task.generator()
    stretches = {walk: list(_stretches(course)) for walk, course in survey.courses.items()}
    every = sum(map(len, stretches.values())) // MOST_STRETCHES + 1
    folds = np.arange(len(task.training)) % FOLDS
    examples = []
    for fold in task.each("Weighing the sensors", np.unique(folds) if len(stretches) > 1 else ()):
        left_out = [walk for walk, each in zip(task.training, folds, strict=True) if each == fold]
        rest = SiteFields(
            [each[folds[each.walk] != fold] for each in site.radio_maps],
            (course for walk, course in survey.courses.items() if walk not in left_out),
            site.grids,
        )
        scans = {
            walk: {each.sensor: each.scans_of(walk.logfile) for each in site.radio_maps} for walk in left_out
        }
        chosen = [(walk, stretch) for walk in left_out for stretch in stretches.get(walk, ())][::every]
        for walk, stretch in sorted(chosen, key=lambda pair: pair[1].level):
            if stretch.level[0] in site.grids:
                examples.append(_scores(stretch, survey.courses[walk].steps, scans[walk], rest, plans, rng))
    return _best_weights(np.array(examples)) if examples else USUAL_TRUST


def _stretches(course: Course) -> Iterator[_Stretch]:
    middles = course.steps.time - course.steps.duration / 2
    places = course.place(middles)
    rows, (levels, level) = np.searchsorted(middles, places.time), places.levels()
    for stay in np.split(
        np.arange(len(rows)), np.flatnonzero((np.diff(rows) > 1) | (np.diff(level) != 0)) + 1
    ):
        if len(stay) >= SHORTEST:
            building, floor = levels[level[stay[0]]].tolist()
            for part in np.array_split(stay, -(-len(stay) // LONGEST)):
                yield _Stretch((building, floor), course.steps[rows[part]], places.xy[part])


def _scores(
    stretch: _Stretch,
    walked: Steps,
    heard: Mapping[str, Scans],
    site: SiteFields,
    plans: Plans,
    rng: np.random.Generator,
) -> Floats:
    """A row for each place, the true one first. A column for each source, then one that takes no weight."""
    level, steps, grid = stretch.level, stretch.steps, site.grids[stretch.level[0]]
    shifts = np.repeat(SCATTERS, PLACES)[:, None] * rng.normal(size=(len(SCATTERS) * PLACES, 2))
    shifts[0] = 0
    paths = stretch.xy[:, None] + shifts
    scores = {source: np.zeros(len(shifts)) for source in USUAL_TRUST}
    for source, footprint in site.footprints(level).items():
        scores[source] += (
            grid.interpolate(footprint, paths.reshape(-1, 2)).reshape(len(steps), -1).sum(axis=0)
        )
    for sensor, scans in heard.items():
        during = (scans.time > steps.time[0] - steps.duration[0]) & (scans.time <= steps.time[-1])
        if not during.any():
            continue
        novelty, step = walked.stops(scans.time)[1][during], np.searchsorted(steps.time, scans.time[during])
        for model in RADIO_MODELS:
            fits = site.log_likelihoods((sensor, model), scans.rss[during], level)
            scores[sensor, model] += novelty @ [*map(grid.interpolate, fits, paths[step])]
    if np.isfinite(steps.field).all() and (field := site.magnetic(*level)):
        bias = unknown_bias(len(shifts))
        for xy, heading, reading in zip(paths, steps.heading, steps.field, strict=True):
            scores[MAGNETIC] += field.observe(xy, np.full(len(xy), heading), reading, bias)
    # Near places are drawn more often than far ones, so each of them must count for less.
    drawn = logsumexp(-np.vecdot(shifts, shifts)[:, None] / (2 * SCATTERS**2), b=SCATTERS**-2.0, axis=1)
    walls = plans(*level)
    in_walls = (walls.clearance(paths) == 0).mean(axis=0) if walls else 0
    table = np.column_stack([*scores.values(), -drawn - IN_WALLS * in_walls])
    return np.asarray(table - table[0])


def _best_weights(examples: Floats) -> Trust:
    """A conditional logit, in which no weight is negative.

    Magnetism gets no more than its usual weight: walks that repeat a route make it look better than it is
    for a walk that does not.
    """
    usual = np.array(list(USUAL_TRUST.values()))
    scores, fixed = examples[..., :-1] * usual, examples[..., -1]

    def cost(factors: Floats) -> tuple[float, Floats]:
        odds, astray = scores @ factors + fixed, (factors - 1) / LEEWAY
        chances = softmax(odds, axis=1)
        right = chances[:, :PLACES].sum(axis=1, keepdims=True)
        pulls = chances * (right - (np.arange(odds.shape[1]) < PLACES)) / (right + HOPELESS)
        slope = np.einsum("ep,eps->s", pulls, scores) + astray / LEEWAY
        return astray @ astray / 2 - np.log(right + HOPELESS).sum(), slope

    factors = minimize(cost, np.ones(len(usual)), jac=True, bounds=[(0, None)] * len(usual)).x
    trust = dict(zip(USUAL_TRUST, (BOLDNESS * factors * usual).tolist(), strict=True))
    return trust | {MAGNETIC: min(trust[MAGNETIC], USUAL_TRUST[MAGNETIC])}

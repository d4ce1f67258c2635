"""Posiboard's own method: steps, radio, magnetism, pressure and GNSS in one particle smoother.

From the training walks it learns fields of radio and magnetism, and how far to trust each. It keeps no
landmark and no route.
"""

from collections.abc import Callable
from functools import partial

from posiboard_baselines.causal import Follower
from posiboard_baselines.fields.model import Model
from posiboard_baselines.fields.observations import Observations
from posiboard_baselines.fields.smoother import smoothed_path
from posiboard_baselines.fields.tracker import Tracker
from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.motion.survey import TrainingMotion
from posiboard_baselines.radio.localising import Locator, first_radio_map, localise_by_radio
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.radio.scans import Scans
from posiboard_baselines.radio.single_scans import SingleScans
from posiboard_baselines.task import Recording, Task
from posiboard_scoring.track import Track


def localise(task: Task) -> dict[str, Track]:
    survey = TrainingMotion(task)

    def learn(radio_map: RadioMap) -> Locator:
        if task.training[0].logfile.is_walk:
            return partial(_locate, Model(survey, radio_map))
        table = SingleScans(task, radio_map)
        return lambda _, scans: table.locate(scans)

    return localise_by_radio(task, learn, survey.place)


def learn_causal(task: Task) -> Callable[[], Follower]:
    survey = TrainingMotion(task)
    return partial(Tracker, Model(survey, first_radio_map(task, survey.place)))


def _locate(model: Model, logfile: Recording, scans: Scans) -> LocalTrack:
    task, steps = model.survey.task, model.steps_of(logfile)
    levels = model.follow_levels(logfile, scans.time, model.level_evidence(scans.rss))
    path = smoothed_path(Observations.of(logfile, steps, levels, model), task.generator())
    times = task.times(logfile)
    return levels.track(times, steps.along(path, times))

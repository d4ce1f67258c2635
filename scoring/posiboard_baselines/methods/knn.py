"""Plain kNN: each scan is placed among the most similar training scans, on the floor of most of them."""

from dataclasses import dataclass

from posiboard_baselines.radio.localising import Locator, localise_by_radio
from posiboard_baselines.radio.neighbours import knn_fixes
from posiboard_baselines.radio.radio_map import RadioMap
from posiboard_baselines.task import Task
from posiboard_scoring.errors import InputError
from posiboard_scoring.track import Track


@dataclass(frozen=True)
class Settings:
    k: int = 7

    def __post_init__(self) -> None:
        if self.k < 1:
            raise InputError("k must be 1 or more")


DEFAULTS = Settings()


def localise(task: Task, settings: Settings = DEFAULTS) -> dict[str, Track]:
    def learn(radio_map: RadioMap) -> Locator:
        return lambda _, scans: knn_fixes(scans, radio_map, settings.k)

    return localise_by_radio(task, learn)

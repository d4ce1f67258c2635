"""Work that must not grow with the tries that do not count, or faster than the landmarks."""

import json

import numpy as np

from posiboard_scoring.intervals import board_intervals
from posiboard_scoring.rules import IPIN2016
from posiboard_scoring.scoring.evaluation import PointErrors
from posiboard_scoring.scoring.ranking import Entry, build_board
from tests.benchmarks.measuring import Figure, peak_bytes
from tests.benchmarks.stage import inside
from tests.support.operating import shell


def run(stage):
    many, few = _memory_of_intervals(57_800), _memory_of_intervals(5780)
    yield Figure("Intervals of 25 teams at 57,800 landmarks", many / 1e6, "MB", "at 5,780", few / 1e6)
    with stage.site() as site:
        many, few = _rebuilding(stage, site, 50), _rebuilding(stage, site, 3)
        what = "Build an `ipin2023` board of 100 teams with 50 tries"
        yield Figure(what, many[0], "s", "3 tries", few[0])
        yield Figure(f"{what}, memory", many[1] / 1e6, "MB", "3 tries", few[1] / 1e6)
        many, few = _polling(site, 1000), _polling(site, 3)
        yield Figure("Poll a submission among 1,000 of one's own", many * 1000, "ms", "among 3", few * 1000)


def _memory_of_intervals(landmarks):
    def errors(seed):
        metres = np.random.default_rng(seed).rayleigh(3 + seed, landmarks)
        return {"walk": PointErrors(metres, metres, np.zeros(landmarks, int), np.ones(landmarks, bool))}

    board = build_board([Entry(f"Team {seed}", errors(seed)) for seed in range(25)], IPIN2016)
    return peak_bytes(lambda: board_intervals(board))


def _rebuilding(stage, site, tries):
    slug = f"tries{tries}"
    site.run("import", stage.bundle().folder, "--publish", "--slug", slug)
    shell(site, f"Competition.objects.filter(slug={slug!r}).update(preset='ipin2023')")
    inside(site, "fill", slug, 100, tries)
    return json.loads(inside(site, "rebuild", slug))


def _polling(site, tries):
    inside(site, "crowd_of", f"own{tries}", 1, tries, 9, 578, 9, 1)
    return float(inside(site, "polling", f"own{tries}"))

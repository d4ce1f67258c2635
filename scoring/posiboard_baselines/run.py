"""Runs a baseline by name."""

from importlib import import_module
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from posiboard_baselines.loading import load_task
from posiboard_baselines.registry import method_named
from posiboard_baselines.task import Progress, Task, no_progress
from posiboard_scoring.track import Track


def run_baseline(
    method: str,
    train: Path,
    logfiles: Path,
    maps: Path | None = None,
    *,
    seed: int = 0,
    progress: Progress | None = None,
    pace: float = 0.5,
    **settings: Any,
) -> dict[str, Track]:
    """A submission: for each logfile, estimates at the pace over its whole span.

    `settings` are fields of the method's `Settings`.
    """
    used_maps = maps if method_named(method).uses_maps else None
    task = load_task(train, logfiles, used_maps, seed=seed, progress=progress or no_progress, pace=pace)
    return run_method(method, task, **settings)


def run_method(method: str, task: Task, **settings: Any) -> dict[str, Track]:
    module = import_module(method_named(method).module)
    chosen = [module.Settings(**settings)] if settings else []
    # Sums round differently for each number of threads, and a particle filter turns that into another track.
    with threadpool_limits(1):
        tracks: dict[str, Track] = module.localise(task, *chosen)
    return tracks

"""Running a baseline, as the worker does it. The method is given what a team is given."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import Any

from django.conf import settings as site_settings

from posiboard.competitions.models import Phase
from posiboard.core.leftovers import scratch_folder
from posiboard.core.streaming import chunks
from posiboard.datasets.downloads import logfile_download, map_downloads, template_downloads, truth_files
from posiboard.datasets.models import Logfile
from posiboard.datasets.selectors import logfiles_of, published_logfiles, role_of
from posiboard.submissions import baseline_process
from posiboard.submissions.models import BaselineRun
from posiboard_scoring.errors import InputError
from posiboard_scoring.submission.reading import Upload

_SECONDS_BETWEEN_UPDATES = 1.0
#: All that a baseline sees of the worker's environment, which holds the keys to the ground truth.
_INHERITED = ("HOME", "LANG", "LC_", "LD_LIBRARY_PATH", "PATH", "PYTHON", "TMPDIR")
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def team_name(method: str) -> str:
    return f"Baseline: {method}"


def estimates_file(run: BaselineRun, settings: dict[str, Any], report: Callable[[str], bool]) -> Upload:
    """`report` stores a line of progress, and returns whether the run is still wanted."""
    settings = {**settings, "causal": run.phase.takes == Phase.Takes.ONLINE_TRIALS}
    rules = run.phase.competition.rules.to_json()
    order = {"method": run.method, "role": role_of(run.phase), "rules": rules, "settings": settings}
    with scratch_folder("posiboard-baseline-") as folder:
        copy_published_files(run.phase, folder)
        with _process(order, folder) as process:
            reported = 0.0
            for message in (json.loads(line) for line in process.stdout or () if line.startswith("{")):
                if "refusal" in message:
                    raise InputError(message["refusal"])
                if time.monotonic() - reported >= _SECONDS_BETWEEN_UPDATES:
                    reported = time.monotonic()
                    if not report(message["progress"]):
                        process.kill()
        if process.returncode:
            raise InputError(_cause_of(process.returncode))
        return Upload(f"{run.method}.csv", Path(folder, baseline_process.ESTIMATES).read_bytes())


@contextmanager
def _process(order: dict[str, Any], folder: Path) -> Iterator[subprocess.Popen[str]]:
    limits = {"seconds": site_settings.BASELINE_SECONDS, "memory": site_settings.BASELINE_MEMORY_LIMIT}
    command = [sys.executable, "-m", baseline_process.__name__, json.dumps(order), json.dumps(limits)]
    inherited = {name: value for name, value in os.environ.items() if name.startswith(_INHERITED)}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, env=inherited | _ONE_THREAD, text=True, **pipes) as process:
        yield process
        # Leaving the block closes its input, which would end it.
        process.wait()


def _cause_of(exit_status: int) -> str:
    if exit_status == baseline_process.OUT_OF_MEMORY:
        megabytes = site_settings.BASELINE_MEMORY_LIMIT / 1e6
        return f"It needs more than {megabytes:,.0f} MB of memory, the site's POSIBOARD_BASELINE_MEMORY_MB."
    if exit_status == -signal.SIGALRM:
        return f"It was stopped at the time limit of {timedelta(seconds=site_settings.BASELINE_SECONDS)}."
    if exit_status < 0:
        return "Its process was stopped, as happens when the machine runs out of memory."
    return "The method failed on these logfiles. The site's log says more."


def copy_published_files(phase: Phase, folder: Path) -> None:
    competition = phase.competition
    training = published_logfiles(competition).filter(role=Logfile.Role.TRAINING)
    for download in (
        *(logfile_download(competition, logfile) for logfile in (*training, *logfiles_of(phase))),
        *truth_files(competition, Logfile.Role.TRAINING, training.filter(separate_truth=True)),
        *template_downloads(competition, role_of(phase)),
        *map_downloads(competition, competition.floor_plans.exclude(published=None)),
    ):
        path = folder / download.path
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.writelines(chunks([download.content], 0, download.size))

"""Runs one baseline in the current folder, as a process of its own that knows nothing of the site.

Its libraries and its memory go when it ends. It reports in lines of JSON, and writes ESTIMATES.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any, Final

from posiboard_scoring.errors import InputError

ESTIMATES: Final = "estimates.csv"


def _report(**news: str) -> None:
    print(json.dumps(news), flush=True)


def _run(method: str, role: str, settings: dict[str, Any]) -> None:
    from posiboard_baselines.run import run_baseline
    from posiboard_scoring.submission.writing import format_submission

    def progress(stage: str, done: int, total: int) -> None:
        _report(progress=f"{stage}: {done} of {total}")

    maps = Path("maps") if Path("maps").is_dir() else None
    try:
        estimates = run_baseline(method, Path("training"), Path(role), maps, progress=progress, **settings)
        Path(ESTIMATES).write_bytes(format_submission(estimates))
    except InputError as error:
        _report(refusal=str(error))


if __name__ == "__main__":
    os.nice(10)
    _run(**json.loads(sys.argv[1]))

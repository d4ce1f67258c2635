"""Each command as a whole process."""

import os
import subprocess
import sys
from functools import partial
from pathlib import Path

from tests.benchmarks.measuring import Figure, median_seconds, seconds
from tests.benchmarks.stage import SIZES

_ONLY_READING = """
import pathlib, sys, pandas
for name in sys.argv[2:]:
    pandas.read_csv(name)
for path in pathlib.Path(sys.argv[1]).iterdir():
    path.read_bytes()
"""


def run(stage):
    if folder := os.environ.get("POSIBOARD_REFERENCE_DATA"):
        table3 = Path(folder, "table3").resolve()
        with stage.site() as site:
            files = sorted((table3 / "submissions").iterdir())
            yield _scoring(site, files, table3 / "evaluation", "five teams, made-up logfiles with one sensor")
    for times, size in SIZES.items():
        with stage.site() as site:
            yield from _offline(stage, site, times, size)
            yield from _on_a_site(stage, site, times, size)


def _scoring(site, files, truth, what):
    reading = partial(subprocess.run, [sys.executable, "-c", _ONLY_READING, truth, *files], check=True)
    ours, theirs = median_seconds(partial(site.run, "score", *files, "--truth", truth), reading, rounds=5)
    return Figure(f"`score`, {what}", ours, "s", "importing pandas and reading the files", theirs)


def _offline(stage, site, times, size):
    bundle, files = stage.bundle(times).folder, [site.folder / f"team{seed}.csv" for seed in range(5)]
    for seed, file in enumerate(files):
        file.write_bytes(stage.submission(seed, times))
    truth = bundle / "evaluation"
    yield _scoring(site, files, truth, f"five teams, {size}")
    report = partial(site.run, "score", *files, "--truth", truth, "--report", "report.html")
    yield Figure(f"`score --report`, {size}", seconds(report), "s")
    yield _timed(site, size, "check", files[0], "--logfiles", truth)
    yield _timed(
        site, size, "baseline", "knn", "--train", bundle / "training", "--logfiles", truth, "--out", "knn.csv"
    )


def _on_a_site(stage, site, times, size):
    site.run("import", stage.bundle(1).folder, "--slug", "first")
    yield _timed(site, size, "import", stage.bundle(times, 50).folder, "--publish")
    token = site.add_team("bench", "A")
    with site.serving():
        site.environment |= {"POSIBOARD_URL": site.url, "POSIBOARD_TOKEN": token}
        yield _timed(site, size, "download", "bench")
        yield _timed(site, size, "submit", "bench", "team0.csv", "--yes")
        yield _timed(site, size, "leaderboard", "bench")
        yield _timed(site, size, "export", "bench", "export.zip")
        yield _timed(site, size, "backup", "backup.zip")
    with stage.site() as empty:
        yield _timed(empty, size, "restore", site.folder / "backup.zip")


def _timed(site, size, command, *arguments):
    return Figure(f"`{command}`, {size}", seconds(partial(site.run, command, *arguments)), "s")

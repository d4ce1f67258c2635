"""The library, as a notebook calls it."""

import io
import re
from collections import defaultdict

import pandas as pd

from posiboard_scoring.formats.folders import load_truth
from posiboard_scoring.logfile.publishing import publish
from posiboard_scoring.logfile.reader import read_logfile
from posiboard_scoring.rules import IPIN2016
from posiboard_scoring.scoring.evaluation import PointErrors, evaluate
from posiboard_scoring.submission.reading import Upload, read_submission
from tests.benchmarks.measuring import Figure, median_seconds
from tests.benchmarks.stage import SIZES


def run(stage):
    for times, size in SIZES.items():
        yield _scoring(stage, times, size)
    walk = (stage.bundle(1, 50).folder / "evaluation" / "logfile01.txt").read_bytes()
    for times in SIZES:
        yield from _logfile((walk + b"\n") * times)
    yield from _unknown_tags(walk)


def _unknown_tags(walk):
    unknown = re.sub(rb"(?m)^(ACCE|GYRO|MAGN|AHRS);", lambda tag: tag[1][::-1] + b";", walk)

    def publishing(data, tags=()):
        return lambda: publish(io.BytesIO(data), io.BytesIO(), name="walk", approved_tags=tags)

    works = publishing(walk), publishing(unknown), publishing(unknown, ("ECCA", "ORYG", "NGAM", "SRHA"))
    known, held_back, approved = median_seconds(*works)
    yield Figure("Make the public copy where the inertial tags are unknown", held_back, "s", "known", known)
    yield Figure("The same with all four approved", approved, "s", "known", known)


def _scoring(stage, times, size):
    truth, site = load_truth(stage.bundle(times).folder / "evaluation")
    data = stage.submission(1, times)

    def score():
        checked = read_submission([Upload("run.csv", data)], site, IPIN2016)
        PointErrors.pool(evaluate(checked.estimates, truth, IPIN2016).values()).score(IPIN2016)

    ours, theirs = median_seconds(score, lambda: pd.read_csv(io.BytesIO(data)), rounds=15)
    return Figure(
        f"Read, check and score a submission, {size}", ours * 1000, "ms", "`read_csv`", theirs * 1000
    )


def _logfile(data):
    def read():
        logfile = read_logfile(data, "walk")
        return [logfile[tag] for tag in logfile.counts if tag != "POSI"]

    works = (read, lambda: _plain_loop(data), lambda: publish(io.BytesIO(data), io.BytesIO(), name="walk"))
    megabytes = len(data) / 1e6
    ours, loop, publishing = (megabytes / each for each in median_seconds(*works, rounds=3))
    yield Figure(f"Read all sensors of a {megabytes:.0f} MB logfile", ours, "MB/s", "a plain loop", loop)
    yield Figure(f"Make the public copy of a {megabytes:.0f} MB logfile", publishing, "MB/s")


def _plain_loop(data):
    """The same result, one DataFrame for each sensor, the way a first script would make it."""
    rows = defaultdict(list)
    for line in data.decode().splitlines():
        if line and not line.startswith("%"):
            tag, *fields = line.split(";")
            rows[tag].append([_number(field) for field in fields])
    return [pd.DataFrame(each) for each in rows.values()]


def _number(field):
    try:
        return float(field)
    except ValueError:
        return field

"""Stopwatches. A figure means something only beside its yardstick, from the same run."""

import re
import shutil
import statistics
import subprocess
import tempfile
import time
import tracemalloc
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    what: str
    value: float
    unit: str
    #: What the value is held against, and its value in the same unit.
    yardstick: str = ""
    against: float | None = None

    def __str__(self):
        beside = f"{self.yardstick}: {_short(self.against)} {self.unit}" if self.against else self.yardstick
        ratio = f"{self.value / self.against:.2f}" if self.against else ""
        return f"| {self.what} | {_short(self.value)} {self.unit} | {beside} | {ratio} |"


def _short(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def median_seconds(*works, rounds=7):
    """They take turns, so that a busy moment slows them alike. A first round warms them up."""
    times = [[seconds(work) for work in works] for _ in range(rounds + 1)][1:]
    return [statistics.median(each) for each in zip(*times, strict=True)]


_TAKING_TURNS = """
local readers, requests, sent = {%s}, {}, 0
function init() for at, headers in ipairs(readers) do requests[at] = wrk.format(nil, nil, headers) end end
function request() sent = sent + 1 return requests[sent %% #requests + 1] end
"""


def requests_a_second(url, *readers):
    """Each reader is a dict of headers, and they take turns."""
    if not shutil.which("wrk"):
        raise SystemExit("This benchmark needs wrk on the PATH.")
    tables = (",".join(f"{name}={value!r}" for name, value in each.items()) for each in readers or [{}])
    with tempfile.NamedTemporaryFile("w") as script:
        print(_TAKING_TURNS % ",".join(f"{{{table}}}" for table in tables), file=script, flush=True)
        command = ["wrk", "-t1", "-c8", "-d3s", "--script", script.name, url]
        report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Non-2xx" not in report, report
    return float(re.search(r"Requests/sec:\s+([\d.]+)", report)[1])

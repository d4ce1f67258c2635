"""Online trials against the embedded site, on simulated data: `python -m tests.benchmarks.trials`.

One client runs through a logfile and one ten times as long. Then many teams run scoring trials at once, each
calling again half a second after its last reply. It fails if any of them times out or misses a line.
"""

import json
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path

from posiboard_baselines.simulator.bundle import simulate_bundle
from posiboard_baselines.simulator.scenario import Scenario
from tests.support.operating import add_teams, children_of, query
from tests.support.running import Site, eventually

COMPETITION = """slug = "trials"
title = "Simulated trials"
rules = "ipin2023"

[[phases]]
slug = "validation"
kind = "validation"
opens = 2020-01-01T00:00:00Z

[[phases]]
slug = "final"
kind = "final"
takes = "online-trials"
opens = 2020-01-01T00:00:00Z
"""
NEXT = "nextdata?position=7.654321,45.123456,1"
LOGFILES, SAMPLE = 5, 200


def run(teams=100, seconds=60, **variables) -> dict:
    """`variables` are settings of the site, such as DATABASE_URL."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        site = Site(folder / "site", **variables)
        site.run("import", _simulate(folder, seconds), "--publish")
        tokens = add_teams(site, "trials", (f"team{number}" for number in range(teams)))
        with site.serving() as server:
            testing = [_trial(site, tokens[0], "validation", name) for name in ("short", "long")]
            scoring = [
                _trial(site, token, "final", f"logfile{number % LOGFILES + 1:02d}")
                for number, token in enumerate(tokens)
            ]
            eventually(lambda: not query(site, "SELECT 1 FROM core_job"), 300)
            return _alone(site, *testing) | _together(site, server, scoring)


def _simulate(folder, seconds):
    def walks(name, count, length):
        scenario = Scenario(
            seed=round(length),
            training_walks=0,
            evaluation_walks=count,
            walk_seconds=length,
            inertial_rate=50,
        )
        return simulate_bundle(folder / name, scenario).folder

    bundle = walks("bundle", LOGFILES, seconds)
    (bundle / "competition.toml").write_text(COMPETITION)
    (bundle / "validation").mkdir()
    for name, length in (("short", 600), ("long", 6000)):
        next(walks(name, 1, length).glob("evaluation/*.txt")).rename(bundle / "validation" / f"{name}.txt")
    return bundle


def _trial(site, token, phase, logfile):
    with site.client(token) as client:
        reply = client.post(f"/api/v1/competitions/trials/phases/{phase}/trials/", json={"logfile": logfile})
    return reply.raise_for_status().json()["name"]


def _call(connection, trial, command):
    """The status, the body and the seconds. This client is light, as it shares the cores with the site."""
    start = time.perf_counter()
    connection.request("GET", f"/evaalapi/{trial}/{command}")
    reply = connection.getresponse()
    return reply.status, reply.read(), time.perf_counter() - start


def _connect(site):
    return closing(HTTPConnection("127.0.0.1", site.port, timeout=60))


def _alone(site, short, long):
    with _connect(site) as connection:

        def milliseconds(trial):
            status, _, seconds = _call(connection, trial, NEXT)
            assert status == 200
            return 1000 * seconds

        # The short one takes turns with the long one, so that a busy moment slows both alike.
        early = [(milliseconds(short), milliseconds(long)) for _ in range(SAMPLE)]
        for _ in range(12_000 - 3 * SAMPLE):
            milliseconds(long)
        _call(connection, short, "reload")
        late = [(milliseconds(short), milliseconds(long)) for _ in range(SAMPLE)]
    (short_early, long_early), (short_again, long_late) = (
        map(statistics.median, zip(*pairs, strict=True)) for pairs in (early, late)
    )
    return {
        "nextdata_ms_in_a_10_minute_logfile": short_early,
        "times_that_in_a_100_minute_logfile": long_early / short_early,
        "times_that_after_11600_calls": long_late / short_again,
        "first_call_ms_in_a_100_minute_logfile": early[0][1],
    }


def _together(site, server, trials):
    def walk(trial):
        time.sleep(random.Random(trial).uniform(0, 0.5))
        with _connect(site) as connection:
            lines, waits = 0, []
            while True:
                status, body, seconds = _call(connection, trial, NEXT)
                waits.append(seconds)
                if status != 200:
                    assert (status, body[:13]) == (405, b"-1.000,0.000,"), body
                    return lines, waits
                lines += body.count(b"\n")
                time.sleep(0.5)

    def processor_seconds():
        return sum(sum(child.cpu_times()[:2]) for child in children_of(server))

    started, used = time.perf_counter(), processor_seconds()
    with ThreadPoolExecutor(len(trials)) as pool:
        lines, waits = zip(*pool.map(walk, trials), strict=True)
    seconds, used = time.perf_counter() - started, processor_seconds() - used
    counts = query(site, "SELECT counts FROM datasets_logfile WHERE role = 'evaluation' ORDER BY name")
    expected = [sum((json.loads(each) if isinstance(each, str) else each).values()) for (each,) in counts]
    assert list(lines) == [expected[number % LOGFILES] for number in range(len(trials))]
    with site.client() as client:
        estimates = [client.get(f"/evaalapi/{trial}/estimates").text.splitlines()[1:] for trial in trials]
    waits = sorted(1000 * wait for each in waits for wait in each)
    return {
        "teams_that_finished": len(trials),
        "calls_a_second": len(waits) / seconds,
        "median_ms": statistics.median(waits),
        "99th_percentile_ms": waits[len(waits) * 99 // 100],
        "longest_ms": waits[-1],
        "processor_ms_a_call": 1000 * used / len(waits),
        "least_slack_of_15_s": min(float(line.split(",")[3]) for each in estimates for line in each),
    }


if __name__ == "__main__":
    print(json.dumps(run(), indent=1))

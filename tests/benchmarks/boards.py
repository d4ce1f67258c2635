"""Serving a leaderboard to readers who are anonymous or signed in, and rebuilding it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import httpx

from tests.benchmarks.measuring import Figure, requests_a_second, seconds
from tests.benchmarks.stage import MODES, ROOT, inside
from tests.support.running import eventually, free_port, kill_family

TEAMS = (5, 100, 1000)
_ADDRESSES = {
    "page": "/competitions/{}/final/leaderboard/",
    "JSON": "/api/v1/competitions/{}/phases/final/leaderboard/",
}


def run(stage):
    for mode in MODES:
        with stage.site(mode) as site:
            for teams in TEAMS:
                stage.fill(site, f"of{teams}", teams)
            with site.serving(), site.client() as client, _bare_server(site.folder) as bare:
                for teams in TEAMS:
                    for form, address in _ADDRESSES.items():
                        path, name = address.format(f"of{teams}"), f"{form}{teams}"
                        (site.folder / name).write_bytes(client.get(path).content)
                        ours, theirs = requests_a_second(site.url + path), requests_a_second(f"{bare}/{name}")
                        yield Figure(
                            f"Leaderboard {form}, {teams:,} teams, {mode}", ours, "/s", "a bare view", theirs
                        )
                yield from _signed_in(site, mode)
                yield from _rebuilding(site, client, mode)


def _signed_in(site, mode):
    """On PostgreSQL, simultaneous requests share a query only if they are from one reader."""
    pairs = [json.loads(inside(site, "credentials", "of100")) for _ in range(10)]
    credentials = {
        "page": [{"Cookie": f"sessionid={session}; csrftoken={'a' * 32}"} for _, session in pairs],
        "JSON": [{"Authorization": f"Token {token}"} for token, _ in pairs],
    }
    for form, readers in credentials.items():
        url = site.url + _ADDRESSES[form].format("of100")
        for headers in readers:
            httpx.get(url, headers=headers, trust_env=False).raise_for_status()
        for who, some in (("one reader", readers[:1]), ("ten readers", readers)):
            known, anonymous = requests_a_second(url, *some), requests_a_second(url)
            what = f"Leaderboard {form}, 100 teams, {who} signed in, {mode}"
            yield Figure(what, known, "/s", "anonymous", anonymous)


def _rebuilding(site, client, mode):
    inside(site, "outdate", "of1000")
    rebuilding = seconds(lambda: client.get(_ADDRESSES["JSON"].format("of1000")))
    yield Figure(f"Read a board of 1,000 teams that has just changed, {mode}", rebuilding, "s")


@contextmanager
def _bare_server(folder):
    port = free_port()
    (folder / "ready").touch()
    command = [sys.executable, "-m", "tests.benchmarks.bare", str(port)]
    process = subprocess.Popen(command, cwd=ROOT, env=os.environ | {"BARE_FOLDER": str(folder)})

    def answers():
        try:
            return httpx.get(f"http://127.0.0.1:{port}/ready", trust_env=False).is_success
        except httpx.TransportError:
            return False

    try:
        eventually(answers)
        yield f"http://127.0.0.1:{port}"
    finally:
        kill_family(process)

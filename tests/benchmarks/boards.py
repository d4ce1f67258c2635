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
    token, session = json.loads(inside(site, "credentials", "of100"))
    credentials = {
        "page": {"Cookie": f"sessionid={session}; csrftoken={'a' * 32}"},
        "JSON": {"Authorization": f"Token {token}"},
    }
    for form, headers in credentials.items():
        url = site.url + _ADDRESSES[form].format("of100")
        known, anonymous = requests_a_second(url, headers), requests_a_second(url)
        yield Figure(f"Leaderboard {form}, 100 teams, signed in, {mode}", known, "/s", "anonymous", anonymous)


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

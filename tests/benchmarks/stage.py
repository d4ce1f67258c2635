"""Freshly simulated data, and sites filled with it."""

import secrets
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path

from posiboard_baselines.simulator.bundle import simulate_bundle
from posiboard_baselines.simulator.estimates import noisy_estimates
from posiboard_baselines.simulator.scenario import IPIN2016_SIZE
from posiboard_scoring.submission.writing import format_submission
from tests.support.running import Site
from tests.support.servers import PostgreSQL, Redis

ROOT = Path(__file__).parents[2]
SIZES = {1: "usual size", 10: "ten times"}
MODES = ("SQLite", "PostgreSQL")


class Stage:
    def __init__(self, folder):
        self.folder = folder
        self.seed = secrets.randbelow(1_000_000)
        self._simulated = cache(self._simulate)

    def bundle(self, times=1, inertial_rate=0):
        """The evaluation set of IPIN 2016, that many times over."""
        return self._simulated(times, inertial_rate)

    def _simulate(self, times, inertial_rate):
        scenario = replace(
            IPIN2016_SIZE,
            seed=self.seed,
            slug="bench",
            inertial_rate=inertial_rate,
            evaluation_walks=9 * times,
            evaluation_landmarks=578 * times,
        )
        return simulate_bundle(self.folder / f"bundle-{times}-{inertial_rate}", scenario)

    def submission(self, seed, times=1):
        return format_submission(
            noisy_estimates(self.bundle(times).paths_of("evaluation"), seed, 3 + seed % 7)
        )

    def new_folder(self):
        folder = self.folder / secrets.token_hex(4)
        folder.mkdir()
        return folder

    @contextmanager
    def site(self, mode="SQLite"):
        """On SQLite it is the embedded site. On PostgreSQL it has Redis, and needs a `worker`."""
        with ExitStack() as servers:
            variables = {}
            if mode == "PostgreSQL":
                database, broker = servers.enter_context(PostgreSQL()), servers.enter_context(Redis())
                variables = {"DATABASE_URL": database.new_database(), "BROKER_URL": broker.url}
            yield Site(self.new_folder(), **variables)

    def fill(self, site, slug, teams, tries=1, times=1):
        site.run("import", self.bundle(times).folder, "--publish", "--slug", slug)
        inside(site, "fill", slug, teams, tries)


def inside(site, function, *arguments):
    """What a function of `tests.benchmarks.inside` prints, when it runs on that site."""
    command = [sys.executable, "-m", "tests.benchmarks.inside", function, *map(str, arguments)]
    return subprocess.run(
        command, env=site.environment, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True
    ).stdout

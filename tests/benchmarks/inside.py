"""The parts of the benchmarks that need a site's Django. `stage.inside` runs them."""

# ruff: noqa: E402
import json
import sys

from posiboard.cli.site import load_site

load_site()

import numpy as np
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Phase
from posiboard.competitions.services import organizers, records, teams
from posiboard.datasets.selectors import truth_of
from posiboard.submissions.services import rescoring, submitting
from posiboard_baselines.simulator.estimates import noisy_estimates
from posiboard_scoring.submission.reading import Checked, Upload
from posiboard_scoring.track import Track
from tests.benchmarks.measuring import median_seconds
from tests.support.crawl import addresses, routes
from tests.support.site import run_jobs


def _final(slug):
    return Phase.objects.get(competition__slug=slug, slug="final")


def fill(slug, team_count, tries):
    """Scored submissions of full length. Their files are left out, as nothing reads those again."""
    phase = _final(slug)
    paths = {name: _through(landmarks) for name, landmarks in truth_of(phase).items()}
    for number in range(int(team_count)):
        team, _ = teams.add_team(phase.competition, f"Team {number}")
        for seed in range(number * int(tries), (number + 1) * int(tries)):
            estimates = Checked(noisy_estimates(paths, seed, 2 + seed * 0.618 % 9), [])
            submitting.record(team, phase, Upload("run.csv", b"%d" % seed), estimates, timezone.now())
    run_jobs()


def _through(landmarks):
    time = np.arange(0, 8600 / 9, 0.5)
    columns = landmarks.columns()
    return Track.of(
        **{name: np.interp(time, landmarks.time, values) for name, values in columns.items()} | {"time": time}
    )


def rescore(slug):
    rescoring.rescore(_final(slug), None)


def outdate(slug):
    records.outdate_boards(_final(slug).competition)


def pages(slug):
    """Seconds and queries of every page and endpoint, for a member of a team or else for an organizer."""
    phase = _final(slug)
    competition, submission = phase.competition, phase.submissions.first()
    organizer = User.objects.create_superuser(f"{slug}@example.org")
    organizers.add_organizer(competition, None, organizer)
    logfile = competition.logfiles.get(name="logfile01")
    known = {
        "slug": slug,
        "phase": phase.slug,
        "submission_id": submission.pk,
        "path": "evaluation/logfile01.txt",
        "logfile_pk": logfile.pk,
        "landmark_pk": logfile.landmarks.first().pk,
        "plan_pk": competition.floor_plans.first().pk,
        "team_pk": submission.team_id,
    }
    clients = [Client(headers={"host": "localhost"}) for _ in range(2)]
    for client, person in zip(clients, (submission.team.memberships.get().user, organizer), strict=True):
        client.force_login(person)
    found = {}
    for route in routes():
        try:
            address = next(addresses(route, {name: [value] for name, value in known.items()}))
        except (KeyError, StopIteration):
            continue
        client = next((each for each in clients if each.get(address).status_code == 200), None)
        if client and not route.startswith("admin/"):
            with CaptureQueriesContext(connection) as queries:
                client.get(address)
            count = len(queries)
            found[route] = (median_seconds(lambda: client.get(address), rounds=3)[0], count)  # noqa: B023
    print(json.dumps(found))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

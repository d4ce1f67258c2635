"""The parts of the benchmarks that need a site's Django. `stage.inside` runs them."""

# ruff: noqa: E402
import json
import logging
import statistics
import sys
import time
from pathlib import Path

from posiboard.cli.site import load_site

load_site()

import numpy as np
from django.test import Client
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.accounts.services import issue_token
from posiboard.cli.processes import load_web_application
from posiboard.competitions.models import Phase
from posiboard.competitions.services import organizers, records, teams
from posiboard.competitions.visibility import Disclosure
from posiboard.core.queue import sweep
from posiboard.datasets.selectors import truth_of
from posiboard.datasets.services.publishing import publish
from posiboard.leaderboard.building import Builder
from posiboard.submissions.results import shown_revision_id
from posiboard.submissions.services import rescoring, submitting
from posiboard_baselines.simulator.estimates import noisy_estimates
from posiboard_scoring.submission.reading import Checked, Upload
from posiboard_scoring.submission.writing import format_submission
from posiboard_scoring.track import Track
from tests.benchmarks.measuring import peak_bytes
from tests.support import crowd, timing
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
    times = np.arange(0, 8600 / 9, 0.5)
    columns = landmarks.columns()
    return Track.of(
        **{name: np.interp(times, landmarks.time, values) for name, values in columns.items()}
        | {"time": times}
    )


def credentials(slug, role="team"):
    """The token and the session of a team's member, or of an organizer."""
    competition = _final(slug).competition
    user = (
        competition.teams.first().memberships.get().user if role == "team" else competition.organizers.first()
    )
    (client := Client()).force_login(user)
    print(json.dumps([issue_token(user, "benchmark"), client.session.session_key]))


def rebuild(slug):
    """The processor's seconds and the most bytes that building the public board from nothing takes."""
    phase = _final(slug)
    builder = Builder.of(phase, shown_revision_id(phase), Disclosure.TABLE)
    start = time.process_time()
    builder.build()
    print(json.dumps([time.process_time() - start, peak_bytes(builder.build)]))


def polling(slug):
    """The processor's seconds that a team's request for one of its submissions takes."""
    competition = _final(slug).competition
    client = timing.visitors_of(competition)["team"]
    address = f"/api/v1/submissions/{competition.teams.first().submissions.last().pk}/"
    costs = [timing.cost_of(client, address) for _ in range(21)]
    assert {each.status for each in costs} == {200}
    print(statistics.median(each.seconds for each in costs))


def rescore(slug):
    rescoring.rescore(_final(slug), None)


def outdate(slug):
    records.outdate_boards(_final(slug).competition)


def pages(slug):
    """For each visitor and route: the queries, and the processor's seconds the first time and the second."""
    competition = _final(slug).competition
    if not competition.organizers.exists():
        organizers.add_organizer(competition, None, User.objects.create_superuser(f"{slug}@example.org"))
    logging.disable(logging.WARNING)
    sweep()
    run_jobs()
    load_web_application()
    found = timing.costs(competition)
    print(
        json.dumps(
            [
                [role, route, again.queries, first.seconds, again.seconds]
                for role, route, first, again in found
            ]
        )
    )


def checking(slug, path):
    """For each visit, the bytes and the processor's seconds of the check page and of each of its plans."""
    competition = _final(slug).competition
    load_web_application()
    visits = list(timing.costs_of_checking(competition, Path(path).read_bytes()))
    sizes = list(competition.floor_plans.values_list("size", flat=True))
    costs = [[(len(each.body), each.seconds) for each in (page, *plans)] for page, plans in visits]
    print(json.dumps([sizes, *costs]))


def crowd_of(slug, teams, tries, hidden, landmarks, training, sites):
    competition = crowd.new_competition(slug)
    crowd.add_traces(competition, "evaluation", int(hidden), int(landmarks), int(sites))
    crowd.add_traces(competition, "training", int(training), 6 * int(training), int(sites))
    publish(competition, None)
    crowd.add_entrants(_final(slug), int(teams), int(tries))


def submission(slug, metres):
    phase = _final(slug)
    print(
        format_submission(
            crowd.estimates(truth_of(phase), float(metres), 0), phase.competition.rules
        ).decode()
    )


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])

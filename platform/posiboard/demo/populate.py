"""Fills an empty site with a simulated event of two tracks, whose teams are real runs of a Wi-Fi kNN."""

import tempfile
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.accounts.services import create_account, create_stand_in, issue_token, revoke_token
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Competition, Phase, Team
from posiboard.competitions.services import setup, teams
from posiboard.competitions.services.records import change
from posiboard.data_folder import kept_secret
from posiboard.datasets.selectors import role_of
from posiboard.demo import fingerprints
from posiboard.events import services
from posiboard.submissions.services import baselines, submitting
from posiboard_baselines.loading import load_task
from posiboard_baselines.registry import METHODS
from posiboard_baselines.run import run_method
from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from posiboard_baselines.task import Task
from posiboard_scoring.submission.reading import Upload
from posiboard_scoring.submission.writing import format_submission

SLUG = EVENT = "demo"
ORGANIZER = "organizer@example.org"
MEMBER = "team@example.org"
_SCENARIO = Scenario(slug=SLUG, validation_walks=2, inertial_rate=25)
_DAY = timedelta(days=1)
_TOKEN_LABEL = "Printed by the demo"


@dataclass(frozen=True)
class DemoTeam:
    name: str
    #: The kNN's k, for each try.
    tries: tuple[int, ...]
    #: It learns from every nth training walk.
    every: int = 1


#: The first is the visitor's own team, and has tries left.
_ENTRANTS = (
    DemoTeam("Your team", (2,), every=2),
    DemoTeam("Nearest neighbour", (1,)),
    DemoTeam("Few neighbours", (2, 3, 5)),
    DemoTeam("Many neighbours", (60, 30, 15)),
    DemoTeam("Sparse survey", (15, 5), every=3),
)


def password() -> str:
    return kept_secret(settings.DATA_DIR / "demo-password")[:16]


def fresh_token() -> str:
    member = User.objects.get(email=MEMBER)
    for earlier in member.tokens.filter(label=_TOKEN_LABEL):
        revoke_token(member, earlier.pk)
    return issue_token(member, _TOKEN_LABEL)


@transaction.atomic
def populate() -> None:
    """Create the demo's event, unless the site has it already."""
    if Competition.objects.filter(slug=SLUG).exists():
        return
    organizer = create_account(ORGANIZER, password(), "Demo organizer", is_operator=True)
    member = create_account(MEMBER, password(), "Demo team member")
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    with tempfile.TemporaryDirectory() as scratch:
        folder = simulate_bundle(Path(scratch, "walks"), _SCENARIO).folder
        with bundle_at(folder) as files:
            competition = import_bundle(files, organizer, publish=True)
        _describe(competition, organizer, today)
        entered = [
            _enter(competition, entrant, member if entrant is _ENTRANTS[0] else create_stand_in(entrant.name))
            for entrant in _ENTRANTS
        ]
        for phase in competition.phases.all():
            _submit_runs(phase, entered, load_task(folder / "training", folder / role_of(phase), None))
        second = fingerprints.add_track(Path(scratch, "fingerprints"), organizer, today)
    _create_event(competition, second, organizer, today.year)
    for method in METHODS:
        baselines.add_baseline(competition.phases.get(kind=Phase.Kind.FINAL), organizer, method)


def _describe(competition: Competition, organizer: User, today: datetime) -> None:
    terms = "This is a demonstration on simulated walks. Try anything."
    setup.change_competition(
        competition, organizer, terms=terms, licence="CC0 1.0", teams_need_approval=False
    )
    for phase in competition.phases.all():
        setup.change_phase(phase, organizer, opens=today - 14 * _DAY, closes=today + 365 * _DAY)


def _create_event(first: Competition, second: Competition, organizer: User, year: int) -> None:
    event = services.create_event(
        first,
        organizer,
        slug=EVENT,
        title="Demo event (simulated)",
        year=year,
        series="Demo events",
        description="Two tracks on simulated data: walks with a smartphone, and single Wi-Fi scans.",
    )
    services.add_track(event, organizer, second)
    news = (
        "Each team on the boards is a real run of a Wi-Fi kNN with settings of its own, "
        "scored by the worker. The baselines appear on the walks' final board as they finish."
    )
    services.announce(event, organizer, "About this demo", news)


def _enter(competition: Competition, entrant: DemoTeam, member: User) -> Team:
    team = teams.create_team(competition, member, entrant.name)
    survey = "all training walks" if entrant.every == 1 else f"one training walk in {entrant.every}"
    change(
        team,
        {
            "method": f"Wi-Fi kNN, k = {', '.join(map(str, entrant.tries))}",
            "description": f"Learns from {survey}.",
        },
    )
    return team


def _submit_runs(phase: Phase, entered: list[Team], task: Task) -> None:
    """Submit the teams' runs, backdated over several days so that the board has a history to draw."""
    received = phase.opens
    for number in range(max(len(entrant.tries) for entrant in _ENTRANTS)):
        for entrant, team in zip(_ENTRANTS, entered, strict=True):
            for k in entrant.tries[number : number + 1]:
                tracks = run_method("knn", replace(task, training=task.training[:: entrant.every]), k=k)
                received += _DAY
                submitting.submit(team, phase, [Upload(f"knn-{k}.csv", format_submission(tracks))], received)

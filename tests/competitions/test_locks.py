"""Real threads. Only PostgreSQL locks rows, so only there could these deadlock."""

from functools import partial

import pytest
from django.utils import timezone

from posiboard.competitions.models import Phase, Team
from posiboard.competitions.services import setup, teams
from posiboard.core.refusals import ConflictError
from tests.support.entering import at_once
from tests.support.site import make_phase, make_team

pytestmark = pytest.mark.django_db(transaction=True)
ROUNDS = 15


def practice_phase(competition, slug="practice"):
    return setup.add_phase(competition, None, slug=slug, kind="validation", opens=timezone.now())


def change_tries(pk):
    phase = Phase.objects.get(pk=pk)
    for tries in range(1, ROUNDS + 1):
        setup.change_phase(phase, None, tries=tries)


def describe_and_approve(pk):
    team = Team.objects.get(pk=pk)
    for number in range(ROUNDS):
        teams.change_profile(team, method=f"kNN {number}")
        teams.set_team_status(team, None, Team.Status.APPROVED)


def test_phases_and_teams_change_at_once_and_each_change_outdates_every_board():
    final = make_phase()
    phases = [practice_phase(final.competition, slug) for slug in "ab"]
    entrants = [make_team(final, name) for name in "AB"]
    final.refresh_from_db()

    at_once(
        [partial(change_tries, each.pk) for each in phases]
        + [partial(describe_and_approve, each.pk) for each in entrants]
    )

    assert Phase.objects.get(pk=final.pk).results_version == final.results_version + 6 * ROUNDS


def test_the_second_of_two_clicks_that_remove_a_phase_is_refused():
    phase = practice_phase(make_phase().competition)
    setup.remove_phase(Phase.objects.get(pk=phase.pk), None)
    with pytest.raises(ConflictError, match="This phase has just been removed"):
        setup.remove_phase(phase, None)

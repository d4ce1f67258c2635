import pytest
from django.test import Client
from django.utils import timezone

from posiboard.competitions.services import disclosing, setup
from posiboard.core import queue
from posiboard.core.models import Job
from posiboard.messaging.models import Message
from posiboard.submissions import results
from posiboard.submissions.rank_changes import rank_changes, rescorings
from posiboard.submissions.services.rescoring import rescore
from posiboard_scoring.scoring.precision import EXACT, SCORE_ONLY, TABLE
from posiboard_scoring.scoring.ranking import rank
from tests.support.desk import Desk
from tests.support.site import make_phase, make_team, run_jobs, submit

pytestmark = pytest.mark.django_db
BOARD = "/competitions/walks/final/leaderboard/"


def contest(**fields):
    """A is 1.04 m off but on the wrong floor, and B is 5 m off."""
    phase = make_phase(**fields)
    submit(make_team(phase, "A"), phase, 1.04, floor=2)
    submit(make_team(phase, "B"), phase, 5)
    return phase


def begin(phase, penalty, reason=""):
    setup.change_competition(phase.competition, None, numbers={"floor_penalty": penalty})
    rescore(phase, None, reason)


def told():
    run_jobs()
    return dict(Message.objects.values_list("thread__team__name", "text"))


@pytest.mark.parametrize(
    ("tries", "penalty", "before", "now"),
    [
        (3, 2, "rank 2, with 16.04 m", "rank 1, with 3.04 m"),
        (10, 2, "rank 2, with 16.0 m", "rank 1, with 3.0 m"),
        (3, 300, "rank 2, with 16.04 m", "rank 2, with over 200 m"),
    ],
)
def test_each_team_is_told_its_old_and_new_standing_as_the_board_shows_it(tries, penalty, before, now):
    begin(contest(tries=tries), penalty, "The penalty was mistyped.")
    messages = told()
    assert messages["A"] == f"The penalty was mistyped.\n\nBefore: {before}.\nNow: {now}."
    assert messages.keys() == {"A", "B"}


def test_the_board_says_why_once_it_has_changed():
    phase = contest()
    begin(phase, 2)
    assert "Rescored on" not in Client().get(BOARD).text
    run_jobs()
    assert "The rules have changed." in Client().get(BOARD).text


def test_a_change_too_fine_for_the_board_is_told_to_nobody():
    begin(contest(tries=10), 14.99)
    assert told() == {}


def test_scores_that_were_replaced_while_sealed_are_for_the_organizers_alone():
    phase = contest(results="sealed")
    begin(phase, 2, "The penalty was mistyped.")
    assert told() == {}
    assert "mistyped" not in Client().get(BOARD).text
    disclosing.reveal(phase, None, timezone.now())
    assert told() == {}
    assert "16.04" in Desk(phase).read("rank-changes", "final")


def test_a_try_that_came_later_is_no_part_of_the_change():
    phase = contest()
    begin(phase, 2)
    run_jobs()
    submit(phase.competition.teams.get(name="B"), phase, 0.5)
    assert rank_changes(rescorings(phase).get(), EXACT) == [
        ("A", (2, "16.04"), (1, "3.04")),
        ("B", (1, "5.00"), (2, "5.00")),
    ]


def test_a_rescoring_that_has_failed_says_so_and_stops_polling():
    phase = contest()
    desk = Desk(phase)
    Job.objects.all().delete()
    begin(phase, 2)
    for kind in ("score batch", "score"):
        assert "has failed" not in desk.read("results")
        Job.objects.filter(kind=kind).update(status="running", attempts=queue.ATTEMPTS)
        queue.sweep()
    page = desk.read("results")
    assert "The rescoring has failed" in page
    assert "every 2s" not in page
    queue.retry_failed(Job.objects.all())
    assert "has failed" not in desk.read("results")
    run_jobs()
    assert "Old and new ranks" in desk.read("results")


@pytest.mark.parametrize("precision", [EXACT, TABLE, SCORE_ONLY], ids=["exact", "table", "score alone"])
def test_stored_scores_rank_teams_as_their_point_errors_do(db, precision, django_assert_num_queries):
    phase = make_phase(results="live")
    for name, tries in {"A": (3.04, 250), "B": (3.01, 2.99), "C": (260,), "D": (230,), "E": (1, 9)}.items():
        team = make_team(phase, name)
        for metres in tries:
            submit(team, phase, metres)
    scored, rules = results.scored_of(results.shown_evaluations(phase)), phase.competition.rules
    expected = [(row.team, row.score) for row in rank(results.entries(scored), rules, precision)]
    with django_assert_num_queries(0):
        assert results.ranked_scores(scored, rules, precision) == expected
    assert len(expected) == 5

import pytest

from posiboard.competitions.services import setup
from posiboard.core import queue
from posiboard.core.models import Job, Lane
from posiboard.datasets.models import Landmark
from posiboard.datasets.services import truth
from posiboard.submissions import results
from posiboard.submissions.models import Evaluation
from posiboard.submissions.services import scoring, submitting
from posiboard.submissions.services.rescoring import needs_rescoring, rescore
from posiboard.submissions.tries import tries_of
from posiboard_scoring.submission.reading import Upload
from tests.support.site import claim_next, make_phase, make_team, run_jobs, submit
from tests.support.walks import estimates_csv

pytestmark = pytest.mark.django_db


@pytest.fixture
def phase():
    """Two teams, 1 m and 2 m off, and on the wrong floor."""
    phase = make_phase()
    for name, metres in (("A", 1), ("B", 2)):
        submit(make_team(phase, name), phase, metres, floor=2)
    return phase


def shown(phase):
    phase.refresh_from_db()
    return [round(evaluation.score) for evaluation in results.shown_evaluations(phase)]


def change_the_penalty(phase, metres):
    setup.change_competition(phase.competition, None, numbers={"floor_penalty": metres})


def test_the_board_changes_only_when_every_submission_is_rescored(phase, monkeypatch):
    monkeypatch.setattr(scoring, "BATCH", 1)
    change_the_penalty(phase, 100)
    assert needs_rescoring(phase)
    rescore(phase, None)
    assert not needs_rescoring(phase)
    claim_next(Lane.BULK).run()
    assert (shown(phase), results.shown_rules_and_truth(phase)[0].floor_penalty) == ([16, 17], 15)
    run_jobs()
    assert (shown(phase), results.shown_rules_and_truth(phase)[0].floor_penalty) == ([101, 102], 100)


def test_rescoring_costs_no_try_and_keeps_the_old_evaluations(phase):
    change_the_penalty(phase, 100)
    rescore(phase, None)
    run_jobs()
    team = phase.competition.teams.get(name="A")
    assert tries_of(team, phase, [])[""].left == 2
    assert sorted(round(each.score) for each in Evaluation.objects.filter(submission__team=team)) == [16, 101]


def test_a_submission_during_a_rescoring_appears_at_once_under_the_old_rules(phase):
    change_the_penalty(phase, 100)
    rescore(phase, None)
    submitting.submit(make_team(phase, "C"), phase, [Upload("late.csv", estimates_csv(3, floor=2))])
    while attempt := claim_next(Lane.SCORING):
        attempt.run()
    assert shown(phase) == [16, 17, 18]
    run_jobs()
    assert shown(phase) == [101, 102, 103]


def test_a_second_rescoring_overtakes_the_first(phase):
    for metres in (100, 200):
        change_the_penalty(phase, metres)
        rescore(phase, None)
    run_jobs()
    assert shown(phase) == [201, 202]


def test_corrections_and_exclusions_reach_the_scores(phase):
    for landmark in Landmark.objects.filter(logfile__role="evaluation"):
        if landmark.logfile.name == "logfile01":
            truth.correct_landmark(landmark, None, "surveyed again", floor=2)
        else:
            truth.exclude_landmark(landmark, None, "in a lift")
    assert needs_rescoring(phase)
    rescore(phase, None)
    run_jobs()
    assert shown(phase) == [1, 2]


def test_a_rescoring_that_fails_leaves_the_old_board_and_the_tries(phase):
    change_the_penalty(phase, 100)
    rescore(phase, None)
    for kind in ("score batch", "score"):
        first = Job.objects.filter(kind=kind).first()
        Job.objects.filter(pk=first.pk).update(status="running", attempts=queue.ATTEMPTS)
        queue.sweep()
    run_jobs()
    assert Evaluation.objects.filter(scored=None).count() == 1
    assert shown(phase) == [16, 17]
    assert "keeps its earlier results" in phase.competition.audit_log.first().action
    rescore(phase, None)
    run_jobs()
    assert shown(phase) == [101, 102]


def test_the_order_in_which_a_database_keeps_the_numbers_calls_for_no_rescoring(phase):
    rules = phase.revisions.get().frozen_rules
    phase.revisions.update(frozen_rules=dict(reversed(rules.items())))
    assert not needs_rescoring(phase)

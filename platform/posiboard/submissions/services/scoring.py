"""Scoring, as the worker does it."""

from uuid import UUID

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils import timezone

from posiboard.competitions.hooks import boards_outdated
from posiboard.competitions.models import Phase
from posiboard.competitions.services.records import audit, lock
from posiboard.competitions.services.teams import mail_team
from posiboard.core.jobs import mail_later
from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job
from posiboard.submissions.models import Evaluation, Revision, Submission
from posiboard.submissions.packing import pack_errors
from posiboard.submissions.rank_changes import announce_rescoring
from posiboard.submissions.results import estimates_of, rules_and_truth
from posiboard.submissions.services.counting import mark_outdone_tries
from posiboard_scoring.scoring.evaluation import evaluate_pooled
from posiboard_scoring.scoring.ranking import score_of

#: A rescoring takes this many in one job, which shares out the cost of a message, a lock and a commit.
BATCH = 25


@job("score", Lane.SCORING)
def score(attempt: Attempt, evaluation_id: int) -> None:
    _score(attempt, [evaluation_id])


@job("score batch", Lane.BULK)
def score_batch(attempt: Attempt, evaluation_ids: list[int]) -> None:
    """Evaluations of one revision."""
    _score(attempt, evaluation_ids)


@score_batch.on_give_up
def _score_one_by_one(evaluation_ids: list[int]) -> None:
    """Score each evaluation by itself, so that only the submission at fault fails."""
    score.enqueue_all(({"evaluation_id": pk} for pk in evaluation_ids), Lane.BULK)


def _score(attempt: Attempt, evaluation_ids: list[int]) -> None:
    rows = Evaluation.objects.filter(pk__in=evaluation_ids).select_related("submission")
    evaluations = list(rows.defer("submission__logfiles", "submission__warnings").order_by("pk"))
    # They may have gone with a draft competition.
    if not evaluations:
        return
    revision = (
        Revision.objects.select_related("phase").only("number", "phase").get(pk=evaluations[0].revision_id)
    )
    phase, submissions = revision.phase, [each.submission for each in evaluations]
    if queued := [each.pk for each in submissions if each.status == Submission.Status.QUEUED]:
        _pending(queued).update(status=Submission.Status.SCORING)
    for evaluation in evaluations:
        _evaluate(evaluation)
    with attempt.finishing():
        lock(phase)
        for evaluation in evaluations:
            evaluation.save(update_fields=["score", "mean", "points", "scored"])
        for each in submissions:
            if each.status in Submission.PENDING and _pending([each.pk]).update(
                status=Submission.Status.SCORED
            ):
                _tell_team(each, "is scored", "Your team's page shows what may be shown of its result.")
        for team_id in {each.team_id for each in submissions}:
            mark_outdone_tries(team_id, revision.pk)
        show_newest_complete_revision(phase, changed=revision.number == phase.shown_revision)


def _pending(submission_ids: list[UUID]) -> QuerySet[Submission]:
    return Submission.objects.filter(pk__in=submission_ids, status__in=Submission.PENDING)


def _evaluate(evaluation: Evaluation) -> None:
    """Fills in its results, and saves nothing."""
    rules, truth = rules_and_truth(evaluation.revision_id)
    errors = evaluate_pooled(estimates_of(evaluation.submission), truth, rules)
    if errors:
        row = score_of(errors, rules)
        evaluation.score, evaluation.mean = row.score, row.overall.mean
    evaluation.points, evaluation.scored = pack_errors(errors), timezone.now()


@score.on_give_up
def _fail(evaluation_id: int) -> None:
    submission = Submission.objects.select_related("phase__competition", "team").get(
        evaluations=evaluation_id
    )
    competition = submission.phase.competition
    lock(submission.phase)
    if _pending([submission.pk]).update(status=Submission.Status.FAILED):
        outcome = "The team has its try back."
        _tell_team(
            submission, "could not be scored", "It has cost no try, and the organizers have been told."
        )
    else:
        outcome = "The board keeps its earlier results until a rescoring succeeds."
    news = f"Scoring failed three times for submission {submission.pk} of {submission.team}. {outcome}"
    audit(competition, None, news)
    mail_later(competition.organizers.values_list("email", flat=True), f"{competition}: scoring failed", news)
    show_newest_complete_revision(submission.phase, changed=False)


def show_newest_complete_revision(phase: Phase, *, changed: bool) -> None:
    """Move the board of a locked phase to its latest revision once nothing is unscored in that."""
    is_rescored = False
    if phase.shown_revision != phase.latest_revision:
        unscored = Evaluation.objects.filter(
            revision__phase=phase, revision__number=phase.latest_revision, scored=None
        )
        if not unscored.exclude(submission__status=Submission.Status.FAILED).exists():
            phase.shown_revision, is_rescored = phase.latest_revision, True
    if changed or is_rescored:
        Phase.objects.filter(pk=phase.pk).update(
            shown_revision=phase.shown_revision, results_version=F("results_version") + 1
        )
        boards_outdated(Phase.objects.filter(pk=phase.pk))
    # Queued after the new board, for which readers are waiting.
    if is_rescored:
        announce_rescoring(phase)


def _tell_team(submission: Submission, news: str, detail: str) -> None:
    if settings.SENDS_MAIL:
        text = f"The submission {submission.file_name} of {submission.team} {news}. {detail}"
        mail_team(submission.team, f"your submission {news}", text)

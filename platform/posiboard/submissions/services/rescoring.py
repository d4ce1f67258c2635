"""Scoring a phase again after its rules or its truth have changed."""

from typing import NamedTuple

from django.db import transaction

from posiboard.accounts.models import User
from posiboard.competitions.hooks import clear_for_teams
from posiboard.competitions.models import Phase
from posiboard.competitions.services.records import audit, lock
from posiboard.core.models import Job
from posiboard.submissions.models import Evaluation, Submission
from posiboard.submissions.services import scoring
from posiboard.submissions.services.evaluations import changes, present_revision, revise


@transaction.atomic
def rescore(phase: Phase, actor: User | None, reason: str = "") -> None:
    """Score every submission again, by the present rules and truth. The board changes when all are done.

    It then shows the `reason`, or else what has changed.
    """
    lock(phase.competition)
    lock(phase)
    if phase.latest_revision:
        clear_for_teams(phase.competition, f"The reason for rescoring {phase.slug}", reason)
        revise(phase, reason=reason)
        act = f"Rescored {phase.slug}, as revision {phase.latest_revision}. {reason}"
        audit(phase.competition, actor, act.strip())


def needs_rescoring(phase: Phase) -> bool:
    """Whether the rules or the truth have changed since the phase's latest revision."""
    latest = phase.revisions.filter(number=phase.latest_revision).first()
    return latest is not None and bool(changes(latest, present_revision(phase)))


class Progress(NamedTuple):
    done: int
    total: int
    #: The evaluations that the workers have given up. The board cannot change while there is one.
    failed: list[Submission]

    @property
    def is_running(self) -> bool:
        return self.done + len(self.failed) < self.total or not self.failed


def progress_of(phase: Phase) -> Progress | None:
    """The progress of a rescoring, or None if the board is not waiting for one."""
    if phase.latest_revision == phase.shown_revision:
        return None
    evaluations = Evaluation.objects.filter(revision__phase=phase, revision__number=phase.latest_revision)
    counted = evaluations.exclude(submission__status=Submission.Status.FAILED)
    unscored = counted.filter(scored=None)
    # Asked before and after the jobs, as one may begin or end meanwhile.
    waiting = set(unscored.values_list("pk", flat=True))
    jobs = Job.objects.filter(kind__in=[scoring.score.name, scoring.score_batch.name])
    given_up = waiting.difference(
        pk
        for arguments in jobs.exclude(status=Job.Status.FAILED).values_list("arguments", flat=True)
        for pk in arguments.get("evaluation_ids") or [arguments["evaluation_id"]]
    )
    failed = Submission.objects.filter(evaluations__in=unscored.filter(pk__in=given_up)).select_related(
        "team"
    )
    return Progress(counted.exclude(scored=None).count(), counted.count(), list(failed))

"""What organizers do about trials."""

from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import audit, lock, validate
from posiboard.core.refusals import ConflictError
from posiboard.datasets.models import Logfile
from posiboard.submissions.services.voiding import void
from posiboard.trials import log
from posiboard.trials.models import InitialPosition, Trial
from posiboard.trials.selectors import NO_POSITION, timing_of
from posiboard.trials.services.running import rewind


@transaction.atomic
def set_timing(competition: Competition, actor: User | None, **fields: float) -> None:
    """For trials that start from now on."""
    lock(competition)
    timing = timing_of(competition)
    for name, value in fields.items():
        setattr(timing, name, value)
    validate(timing).save()
    audit(competition, actor, f"Set the trials to {timing}.")


@transaction.atomic
def set_initial_position(logfile: Logfile, actor: User | None, **fields: float) -> None:
    """`longitude`, `latitude` and `floor`, or none of them for no position."""
    lock(logfile.competition)
    InitialPosition.objects.filter(logfile=logfile).delete()
    position = validate(InitialPosition(logfile=logfile, **fields)) if fields else None
    if position:
        position.save()
    act = f"Set the initial position of the {logfile.role} logfile {logfile} to {position or NO_POSITION}."
    audit(logfile.competition, actor, act)


@transaction.atomic
def reset_trial(trial: Trial, actor: User | None, reason: str) -> None:
    """Void its submission and give the try back. It keeps its name and its log."""
    team, phase = trial.team, trial.phase
    for row in (phase.competition, team, phase, trial):
        lock(row)
    if not trial.started:
        raise ConflictError("This trial has not started, so there is nothing to reset.")
    effect = f"It was {trial.status}."
    if submission := trial.submission:
        void(submission)
        effect += f" Its submission {submission.pk} is void."
    audit(phase.competition, actor, f"Reset {trial}. {effect} {reason}".strip())
    rewind(trial, log.note(timezone.now(), "An organizer reset the trial."))

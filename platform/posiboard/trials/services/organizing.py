"""What organizers do about trials."""

from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.hooks import clear_for_teams
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import audit, lock, validate
from posiboard.core.refusals import ConflictError
from posiboard.datasets.models import Logfile
from posiboard.messaging.services import tell_team
from posiboard.submissions.services.voiding import void
from posiboard.trials import log
from posiboard.trials.models import InitialPosition, Trial
from posiboard.trials.selectors import doubts_about, timing_of
from posiboard.trials.services.running import rewind
from posiboard_scoring.errors import InputError


@transaction.atomic
def set_timing(competition: Competition, actor: User | None, **fields: float) -> None:
    """Set V and S for trials that start from now on."""
    lock(competition)
    timing = timing_of(competition)
    for name, value in fields.items():
        setattr(timing, name, value)
    validate(timing).save()
    audit(competition, actor, f"Set the trials to {timing}.")


@transaction.atomic
def set_initial_position(logfile: Logfile, actor: User | None, **fields: float) -> list[str]:
    """Set an initial position from the rules' `position_fields`, or clear it with none. Returns warnings."""
    competition = logfile.competition
    lock(competition)
    InitialPosition.objects.filter(logfile=logfile).delete()
    position = None
    if fields:
        coordinates = competition.rules.coordinates
        x, y = fields.pop(coordinates.x_name), fields.pop(coordinates.y_name)
        position = validate(InitialPosition(logfile=logfile, x=x, y=y, **fields))
        if not (coordinates.in_range(x, y) and coordinates.is_set(x, y)):
            raise InputError(f"That is no position in {coordinates.title}.", *doubts_about(position))
        position.save()
    act = f"Set the initial position of the {logfile.role} logfile {logfile} to {position or 'none'}."
    audit(competition, actor, act)
    return doubts_about(position) if position else []


@transaction.atomic
def reset_trial(trial: Trial, actor: User | None, reason: str) -> None:
    """Void its submission and give the try back. It keeps its name and its log."""
    team, phase = trial.team, trial.phase
    for row in (phase.competition, team, phase, trial):
        lock(row)
    if not trial.started:
        raise ConflictError("This trial has not started, so there is nothing to reset.")
    clear_for_teams(phase.competition, f"The reason for resetting a trial of {team}", reason)
    effect = f"It was {trial.status}."
    if submission := trial.submission:
        void(submission, reason)
        # The other trials of its try wait for its next run.
        Trial.objects.filter(submission=submission).update(submission=None)
        effect += f" Its submission {submission.pk} is void."
    audit(phase.competition, actor, f"Reset {trial}. {effect} {reason}".strip())
    tell_team(
        team,
        f"Your trial on {trial.logfile} is reset",
        f"The organizers have reset {trial}. It does not count, and you can run it again.\n\n"
        f"Their reason: {reason}",
    )
    rewind(trial, log.note(timezone.now(), "An organizer reset the trial."))


def forget_initial_positions(logfiles: list[Logfile]) -> None:
    InitialPosition.objects.filter(logfile__in=logfiles).delete()

"""The two acts that cannot be taken back: revealing results and releasing the truth."""

from datetime import datetime

from django.db import transaction
from django.dispatch import Signal
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition, Phase
from posiboard.competitions.services.records import audit, change, lock, outdate_boards
from posiboard.core.refusals import ConflictError

#: Sent with `competition` before its truth is released. A receiver objects by raising.
releasing_truth = Signal()


@transaction.atomic
def reveal(phase: Phase, actor: User | None, at: datetime | None) -> None:
    """Set when sealed results appear. None calls off a reveal that is still to come."""
    lock(phase)
    if not phase.is_sealed():
        raise ConflictError("These results are not sealed.")
    change(phase, {"reveals": at})
    when = (
        f"Set the reveal of {phase.slug} to {at:%Y-%m-%d %H:%M:%S %Z}."
        if at
        else f"Called off the reveal of {phase.slug}."
    )
    audit(phase.competition, actor, when)
    outdate_boards(phase.competition)


@transaction.atomic
def release_truth(competition: Competition, actor: User | None) -> None:
    lock(competition)
    finals = Phase.objects.filter(competition=competition, kind=Phase.Kind.FINAL)
    if still_open := [final.slug for final in finals if not final.has_closed()]:
        raise ConflictError(f"The truth stays hidden until {' and '.join(still_open)} has closed.")
    releasing_truth.send(Competition, competition=competition)
    change(competition, {"truth_released": competition.truth_released or timezone.now()})
    audit(competition, actor, "Released the ground truth.")
    outdate_boards(competition)

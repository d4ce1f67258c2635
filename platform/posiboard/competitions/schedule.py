"""What a competition's phases must satisfy, each alone and all together."""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from itertools import permutations

from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.hooks import allows_trials, has_entrants, has_started_trials
from posiboard.competitions.models import Competition, Phase
from posiboard_scoring.errors import raise_if_any

_NEVER = datetime.max.replace(tzinfo=UTC)


def check_phases(competition: Competition, actor: User | None) -> None:
    """Refuse phases that do not fit together.

    Call this after a change, in its transaction, with the competition locked. An import, which has no actor,
    may leave a draft with `giveaways`, and those block its publishing.
    """
    phases = list(Competition.objects.get(pk=competition.pk).phases.all())
    probed = any(
        has_entrants(phase) or has_started_trials(phase) for phase in phases if phase.kind == Phase.Kind.OPEN
    )
    raise_if_any(f"Phase {phase.slug}: {fault}." for phase in phases for fault in _faults(phase, probed))
    if actor or competition.published:
        raise_if_any(giveaways(phases))


def giveaways(phases: Iterable[Phase]) -> list[str]:
    return [
        f"The phase {shown.slug} would show results while {sealed.slug} is sealed, and both are scored on "
        "the same logfiles: a team could send one file to both and learn its sealed score. "
        f"Seal both, or let {shown.slug} close first."
        for shown, sealed in permutations(phases, 2)
        if _gives_away(shown, sealed)
    ]


def early_reveals(phases: Iterable[Phase]) -> list[str]:
    return [
        f"The phase {phase.slug} reveals its results before it closes, so teams would submit against a "
        'public table. Move the reveal to the deadline or later, or set results = "live".'
        for phase in phases
        if phase.results == Phase.Results.SEALED and phase.reveals and phase.closes
        if phase.reveals < phase.closes
    ]


def moves_deadline_past_reveal(before: Phase, after: Phase) -> bool:
    """Whether teams would gain time to submit after a reveal that is still to come."""
    if not (after.is_sealed() and after.reveals):
        return False
    return (after.closes or _NEVER) > max(before.closes or _NEVER, after.reveals)


def reopens_revealed_final(before: Phase, after: Phase) -> bool:
    if after.kind != Phase.Kind.FINAL or not before.has_closed_for(None) or after.has_closed_for(None):
        return False
    return not before.is_sealed() and (before.reveals is not None or has_entrants(before))


def _faults(phase: Phase, probed: bool) -> Iterator[str]:
    takes_trials = phase.takes != Phase.Takes.UPLOADS
    if phase.closes and phase.closes <= phase.opens:
        yield "it must close after it opens"
    if takes_trials and not allows_trials(phase.competition):
        yield "trials need rules that match estimates by time, and recordings that can be streamed"
    if takes_trials and not phase.has_hidden_truth:
        yield "a validation phase takes uploads, and gives testing trials besides"
    if phase.kind == Phase.Kind.FINAL and not phase.has_closed():
        if phase.competition.truth_released:
            yield "the truth has been released, so no final can take tries"
        elif probed:
            yield "teams have tuned to these logfiles in an open phase, so no final can take tries"


def _gives_away(shown: Phase, sealed: Phase) -> bool:
    """Whether one phase will show results for new tries while the other is still open and sealed."""
    # An open phase waits for the finals by itself.
    if shown.kind != sealed.kind or not shown.has_hidden_truth or not sealed.is_sealed():
        return False
    start = max(timezone.now(), shown.opens, sealed.opens)
    if shown.is_sealed():
        start = max(start, shown.reveals or _NEVER)
    return start < min(shown.last_deadline or _NEVER, sealed.reveals or _NEVER)

"""What trials tell the apps below them, and how they react to changes there."""

from typing import Any

from django.db.models import Q
from django.db.models.signals import post_delete
from django.dispatch import receiver

from posiboard.competitions import hooks
from posiboard.competitions.models import Competition, Phase, Team
from posiboard.competitions.services.disclosing import releasing_truth
from posiboard.competitions.services.teams import member_left
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import discard
from posiboard.datasets import hooks as data_hooks
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Logfile
from posiboard.submissions import tries
from posiboard.submissions.models import Submission
from posiboard.trials.models import Stream
from posiboard.trials.selectors import running_scoring_trials
from posiboard.trials.services.issuing import withdraw_names
from posiboard.trials.services.organizing import forget_initial_positions


@hooks.allows_trials.implement
def allows_trials(competition: Competition) -> bool:
    return competition.rules.matching.allows_trials and format_of(competition).can_stream


@hooks.has_started_trials.implement
def has_started_trials(phase: Phase) -> bool:
    return phase.trials.exclude(started=None).exists()


@hooks.has_running_trials.implement
def has_running_trials(phase: Phase) -> bool:
    return phase.trials.exclude(abandoned_at=None).exists()


@tries.spent_on_trials.implement
def spent_on_trials(team: Team, phase: Phase) -> list[tries.Spent]:
    unscorable = Q(submission__status=Submission.Status.FAILED, submission__voided=False)
    rows = team.trials.filter(~unscorable, phase=phase).values_list(
        "started", "logfile__name", "submission__voided", "submission__still_costs_try"
    )
    return [tries.Spent(at, [name], bool(voided and not costs)) for at, name, voided, costs in rows if at]


@receiver(releasing_truth)
def keep_truth_while_a_final_runs(competition: Competition, **_: Any) -> None:
    if running_scoring_trials(competition).filter(phase__kind=Phase.Kind.FINAL).exists():
        raise ConflictError("A trial of the final is still running. The truth stays hidden until it ends.")


@receiver(member_left)
def withdraw_names_known_to_a_leaver(team: Team, stays_bound: bool, is_removed: bool, **_: Any) -> None:
    withdraw_names(team, stays_bound=stays_bound, is_removed=is_removed)


@receiver(post_delete, sender=Stream)
def discard_stream(instance: Stream, **_: Any) -> None:
    discard(instance.key)


@data_hooks.count_unfinished_trials.implement
def count_unfinished_trials(logfile: Logfile) -> int:
    started = logfile.trials.exclude(started=None).exclude(phase__kind=Phase.Kind.VALIDATION)
    return started.filter(submission=None).count()


@receiver(data_hooks.logfiles_replaced)
def forget_where_the_old_walks_began(other_walks: list[Logfile], **_: Any) -> None:
    forget_initial_positions(other_walks)

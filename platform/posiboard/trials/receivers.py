"""What trials have to say about changes in the apps below them."""

from typing import Any

from django.db.models.signals import post_delete
from django.dispatch import receiver

from posiboard.competitions.models import Competition, Membership, Phase
from posiboard.competitions.services.disclosing import releasing_truth
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import discard
from posiboard.trials.models import Stream, Trial
from posiboard.trials.selectors import running_scoring_trials


@receiver(releasing_truth)
def keep_truth_while_a_final_runs(competition: Competition, **_: Any) -> None:
    if running_scoring_trials(competition).filter(phase__kind=Phase.Kind.FINAL).exists():
        raise ConflictError("A trial of the final is still running. The truth stays hidden until it ends.")


@receiver(post_delete, sender=Membership)
def withdraw_names_known_to_a_leaver(instance: Membership, **_: Any) -> None:
    """Someone who leaves unbound can join another team, and must not preview a walk on this team's try."""
    unspent = Trial.objects.filter(team=instance.team_id, started=None)
    unspent.exclude(phase__kind=Phase.Kind.VALIDATION).delete()


@receiver(post_delete, sender=Stream)
def discard_stream(instance: Stream, **_: Any) -> None:
    discard(instance.key)

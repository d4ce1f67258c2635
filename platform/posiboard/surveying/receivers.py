"""How work in progress reacts to changes in the apps below."""

from collections.abc import Collection
from typing import Any

from django.db.models.signals import pre_delete, pre_save
from django.dispatch import receiver

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
from posiboard.core.refusals import ConflictError
from posiboard.datasets.hooks import logfiles_replaced
from posiboard.datasets.models import Logfile
from posiboard.surveying.models import PlanDraft, Walk, Workspace
from posiboard.surveying.services.workspaces import clear_references, delete_walks_of, delete_workspace


@receiver(logfiles_replaced)
def drop_work_on_replaced_logfiles(logfiles: list[Logfile], **_: Any) -> None:
    delete_walks_of(logfiles)


@receiver(pre_delete, sender=User)
def delete_own_workspaces(instance: User, **_: Any) -> None:
    """Delete a person's workspaces. The logfiles and maps made from accepted contributions stay."""
    for workspace in Workspace.objects.filter(owner=instance):
        delete_workspace(workspace)


@receiver(pre_save, sender=Competition)
def keep_work_readable(instance: Competition, update_fields: Collection[str] | None, **_: Any) -> None:
    if not {"preset", "choices"}.intersection(update_fields or ()):
        return
    before, after = Competition.objects.get(pk=instance.pk).rules, instance.rules
    if (before.coordinates.name, before.format) == (after.coordinates.name, after.format):
        return
    workspaces = Workspace.objects.filter(competition=instance)
    if any(model.objects.filter(workspace__in=workspaces).exists() for model in (Walk, PlanDraft)):
        raise ConflictError(
            "Contributions, or walks and plans that are being placed, depend on the coordinates and the "
            "format. Delete them before you change either."
        )
    clear_references(instance)

from collections.abc import Collection
from typing import Any

from django.db.models.signals import pre_save
from django.dispatch import receiver

from posiboard.accounts.models import User
from posiboard.people.services import replace_in_records


@receiver(pre_save, sender=User)
def _follow_change_of_address(instance: User, update_fields: Collection[str] | None, **_: Any) -> None:
    """Update the records when an address changes, or a later download or deletion would miss the old one."""
    if instance.pk is None or (update_fields is not None and "email" not in update_fields):
        return
    if before := User.objects.filter(pk=instance.pk).exclude(email=instance.email).first():
        replace_in_records(before, instance.email)

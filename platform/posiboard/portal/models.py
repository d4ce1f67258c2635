from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Phase
from posiboard.core.storage import FileKeyField, discard

DRAFT_LIFETIME = timedelta(days=1)


class Draft(models.Model):
    """A checked file that waits for its sender to confirm the try. It is no submission yet."""

    id = models.UUIDField(primary_key=True, default=uuid4, editable=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="drafts")
    phase = models.ForeignKey(Phase, models.CASCADE, related_name="drafts")
    file_name = models.TextField()
    file_key = FileKeyField()
    created = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.file_name


@receiver(post_delete, sender=Draft)
def _discard_file(instance: Draft, **_: Any) -> None:
    discard(instance.file_key)

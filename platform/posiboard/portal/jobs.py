from django.utils import timezone

from posiboard.core.queue import on_sweep
from posiboard.portal.models import DRAFT_LIFETIME, Draft


@on_sweep
def drop_old_drafts() -> None:
    old = Draft.objects.filter(created__lt=timezone.now() - DRAFT_LIFETIME)
    # Deleting takes SQLite's write lock, even with nothing to delete.
    if old.exists():
        old.delete()

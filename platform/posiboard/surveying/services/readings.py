"""Saving the outcome of reading a walk. Split from `walks`, which queues the job that calls these."""

from typing import Any

from posiboard.datasets.models import Logfile
from posiboard.surveying.models import Walk


def save_reading(walk_id: int, found: dict[str, Any]) -> None:
    unread = Walk.objects.filter(pk=walk_id, status=Logfile.Status.PROCESSING)
    unread.update(status=Logfile.Status.READY, **found)


def mark_failed(walk_id: int, causes: list[str]) -> None:
    Walk.objects.filter(pk=walk_id).update(status=Logfile.Status.FAILED, facts={"notes": causes})

"""Rate limits that hold across processes."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from posiboard.core.models import Hit
from posiboard.core.refusals import RateLimitedError


def limit_rate(key: str, *, a_minute: int, what: str) -> None:
    """Count one use, or refuse it. The caller's lock, if it holds one, makes the count exact."""
    with transaction.atomic():
        hits = Hit.objects.filter(key=key)
        hits.filter(at__lte=timezone.now() - timedelta(minutes=1)).delete()
        if hits.count() >= a_minute:
            raise RateLimitedError(f"The limit is {a_minute} {what} a minute. Wait a moment and try again.")
        Hit.objects.create(key=key)

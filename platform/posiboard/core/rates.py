"""Rate limits that hold across processes."""

import math
from datetime import timedelta

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from posiboard.core.models import Hit
from posiboard.core.refusals import RateLimitedError

#: No limit counts over a longer time.
_LONGEST_WINDOW = timedelta(hours=1)


def limit_rate(key: str, *, a_minute: int, what: str, minutes: int = 1, label: str = "") -> Hit:
    """Count one use, or refuse it. The caller's lock, if it holds one, makes the count exact.

    The rate is averaged over `minutes`, which allows a burst. `refund` takes back the uses with a `label`.
    """
    most, window, now = a_minute * minutes, timedelta(minutes=minutes), timezone.now()
    with transaction.atomic():
        hits = Hit.objects.filter(key__startswith=f"{key}/")
        hits.filter(at__lte=now - window).delete()
        if blocking := hits.order_by("-at")[most - 1 :].first():
            wait = min(math.ceil((blocking.at + window - now) / timedelta(minutes=1)), minutes)
            span = f"in {minutes} minutes" if minutes > 1 else "a minute"
            error = RateLimitedError(
                f"The limit is {most} {what} {span}. Try again in {wait} minute{pluralize(wait)}."
            )
            error.retry_after = wait * 60
            raise error
        return Hit.objects.create(key=f"{key}/{label}")


def refund(key: str, label: str) -> None:
    Hit.objects.filter(key=f"{key}/{label}").delete()


def delete_old_hits() -> None:
    """Delete expired hits, whose keys, such as a visitor's network address, may never be used again."""
    Hit.objects.filter(at__lte=timezone.now() - _LONGEST_WINDOW).delete()


def take_back(hit: Hit) -> None:
    hit.delete()

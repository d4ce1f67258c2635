"""The one-time link that gives a new site its first organizer, who is also its operator."""

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.db.models import Max
from django.utils.crypto import constant_time_compare, salted_hmac

from posiboard.accounts.models import User


def setup_secret() -> str | None:
    """The secret of the setup link, or None once the site has an operator."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    # An operator who is gone has left entries in the admin's log, so the used link never works again.
    last_entry = LogEntry.objects.aggregate(at=Max("action_time"))["at"]
    return salted_hmac("first organizer", str(last_entry or ""), algorithm="sha256").hexdigest()[:40]


def setup_link() -> str | None:
    secret = setup_secret()
    return secret and f"{settings.SITE_URL}/setup/{secret}/"


def is_setup_secret(secret: str) -> bool:
    expected = setup_secret()
    return expected is not None and constant_time_compare(secret, expected)

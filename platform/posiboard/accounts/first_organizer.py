"""The one-time link that gives a new site its first organizer, who is also its operator."""

from django.conf import settings
from django.utils.crypto import salted_hmac

from posiboard.accounts.models import User


def setup_secret() -> str | None:
    """None once the site has an operator."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("first organizer", "", algorithm="sha256").hexdigest()[:40]


def setup_link() -> str | None:
    secret = setup_secret()
    return secret and f"{settings.SITE_URL}/setup/{secret}/"

"""Finds an address where it is stored as text: in records, and in waiting mail."""

import re

from django.contrib.admin.models import LogEntry
from django.contrib.contenttypes.models import ContentType
from django.db.models import Q, QuerySet

from posiboard.accounts.models import User
from posiboard.competitions.models import AuditEntry, Competition
from posiboard.core.models import Job


def _pattern(text: str) -> re.Pattern[str]:
    """Match a whole address only, so that ann@example.org is not found in joann@example.org."""
    return re.compile(rf"(?<![\w.+-]){re.escape(text)}(?![\w@-]|\.\w)", re.IGNORECASE)


def replaced(text: str, old: str, new: str) -> str:
    return _pattern(old).sub(lambda _: new, text)


def ever_organized(person: User) -> QuerySet[Competition]:
    return Competition.objects.filter(Q(organizers=person) | Q(former_organizers=person)).distinct()


def audit_entries(person: User) -> list[AuditEntry]:
    """The entries that name the person.

    Older ones count only where they organized, as addresses are reused.
    """
    address, pattern = person.email, _pattern(person.email)
    entries = AuditEntry.objects.filter(
        Q(actor=address) | Q(action__icontains=address),
        Q(at__gte=person.joined) | Q(competition__in=ever_organized(person).values("pk")),
    )
    return [each for each in entries.reverse() if each.actor == address or pattern.search(each.action)]


def operators_entries(person: User) -> QuerySet[LogEntry]:
    """What operators have done to the account."""
    accounts = ContentType.objects.get_for_model(User)
    return LogEntry.objects.filter(content_type=accounts, object_id=str(person.pk)).order_by("pk")


def waiting_mail(person: User) -> QuerySet[Job]:
    return Job.objects.filter(kind="mail", arguments__address=person.email).order_by("pk")

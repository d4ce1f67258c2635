"""Next year's competition from this year's: what competition.toml says, with the dates moved."""

import calendar
import re
from datetime import UTC, datetime
from typing import Any

from django.db import transaction

from posiboard.accounts.models import User
from posiboard.bundles import manifest
from posiboard.bundles.services.importing import create_described
from posiboard.competitions.access import is_organizer
from posiboard.competitions.events import organizes_event
from posiboard.competitions.models import Competition, Event
from posiboard.competitions.services.records import audit
from posiboard.core.refusals import NotAllowedError
from posiboard.events.services import enter_event
from posiboard.trials.models import Timing

#: Settings that are not copied: they describe the original's data, or would set off a reveal.
_LEFT_BEHIND = {"groups", "approved_tags", "quoted_results", "pseudonym_key", "reveals"}


@transaction.atomic
def copy_competition(
    original: Competition, actor: User, slug: str, title: str, years: int = 1
) -> Competition:
    """A draft with the settings, questions and phases, and with no data, team or other organizer."""
    if not is_organizer(actor, original):
        raise NotAllowedError(f"Only an organizer of {original} can copy it.")
    described = manifest.read_manifest(manifest.format_manifest(original))
    fields = _moved(described.competition, years) | {"slug": slug, "title": title, "pseudonymise": True}
    fields["takes_contributions"] = original.takes_contributions
    fields["zones"] = original.zones
    phases = [_moved(phase, years) for phase in described.phases]
    copy = create_described(manifest.Manifest(fields, phases, files=[]), actor, ())
    for phase in original.phases.all():
        copy.phases.filter(slug=phase.slug).update(zones=phase.zones)
    if timing := Timing.objects.filter(competition=original).values().first():
        Timing.objects.create(**timing | {"id": None, "competition_id": copy.pk})
    audit(copy, actor, f"Copied the settings and phases of {original.slug}.")
    if original.event and organizes_event(actor, original.event):
        enter_event(copy, actor, _later_event(original.event, years))
    return copy


def in_year(name: str, years: int) -> str:
    """ipin-2027 becomes ipin-2028, and a name without a year stays as it is."""
    return re.sub(r"(?<!\d)(?:19|20|21)\d\d(?!\d)", lambda year: str(int(year[0]) + years), name)


def _later_event(event: Event, years: int) -> dict[str, Any]:
    """The settings of the copy's event: the series' event of that year if there is one, or else a new one."""
    year = event.year + years
    same_series = Event.objects.filter(series_slug=event.series_slug, year=year).exclude(series_slug="")
    if (later := event if not years else same_series.first()) is not None:
        return {"slug": later.slug}
    slug, title = in_year(event.slug, years), in_year(event.title, years)
    return {
        "slug": f"{slug[:45]}-{year}" if slug == event.slug else slug,
        "title": f"{title[:195]} {year}" if title == event.title else title,
        "year": year,
        "series": event.series,
        "description": event.description,
    }


def _moved(fields: dict[str, Any], years: int) -> dict[str, Any]:
    return {
        name: _years_later(value, years) if isinstance(value, datetime) else value
        for name, value in fields.items()
        if name not in _LEFT_BEHIND
    }


def _years_later(instant: datetime, years: int) -> datetime:
    instant = instant.astimezone(UTC)
    year = instant.year + years
    return instant.replace(year=year, day=min(instant.day, calendar.monthrange(year, instant.month)[1]))

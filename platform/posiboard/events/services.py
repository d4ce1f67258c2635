"""An event, its tracks, and the organizers and announcements that they share.

An event is locked before its tracks. Each track holds a copy of an announcement, which its pages, leak
search and export take up.
"""

from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from posiboard.accounts.models import User
from posiboard.competitions.access import is_organizer
from posiboard.competitions.events import text_of_event
from posiboard.competitions.models import Announcement, Competition, Event, Membership, Team
from posiboard.competitions.services import organizers
from posiboard.competitions.services.records import audit, change, outdate_boards, validate
from posiboard.core.jobs import mail_later
from posiboard.core.refusals import ConflictError, NotAllowedError
from posiboard.core.replies import link_to
from posiboard.datasets.services.former import remember_text
from posiboard.events.tracks import lock_tracks, require_no_leak
from posiboard_scoring.errors import InputError

MOST_TRACKS = 20


@transaction.atomic
def create_event(first_track: Competition, actor: User | None, **fields: Any) -> Event:
    """Create an event that the actor organizes. With no actor, its first track's organizers do."""
    event = Event(**fields)
    event.series_slug = _series_slug(event.series, actor)
    validate(event).save()
    event.organizers.set([actor] if actor else first_track.organizers.all())
    add_track(event, actor, first_track)
    return event


@transaction.atomic
def change_event(event: Event, actor: User | None, **fields: Any) -> None:
    tracks = lock_tracks(event, actor)
    before = text_of_event(event)
    if "series" in fields:
        fields["series_slug"] = _series_slug(fields["series"], actor)
    changed = [name for name in change(event, fields) if name != "series_slug"]
    require_no_leak(tracks, text_of_event(event))
    for track in tracks if changed else ():
        remember_text(track, "An earlier text of the event", before)
        audit(track, actor, f"Changed the event's {', '.join(changed)}.")
        outdate_boards(track)


@transaction.atomic
def add_track(event: Event, actor: User | None, competition: Competition) -> None:
    """Add a competition to the event. The event's organizers become its organizers, and so see its truth."""
    tracks = lock_tracks(event, actor, competition)
    if actor and not is_organizer(actor, competition):
        raise NotAllowedError(f"Only an organizer of {competition} can make it a track.")
    if competition.event_id:
        raise ConflictError(f"{competition} is a track of {competition.event} already.")
    if len(tracks) > MOST_TRACKS:
        raise ConflictError(f"An event has at most {MOST_TRACKS} tracks.")
    require_no_leak([competition], text_of_event(event))
    change(competition, {"event": event})
    audit(competition, actor, f"Made the competition a track of {event}.")
    outdate_boards(competition)
    _make_organizers([competition], actor, event.organizers.all())
    _give_to_all_tracks(tracks)


@transaction.atomic
def remove_track(event: Event, actor: User | None, track: Competition) -> None:
    """Take a track out, with its organizers and announcements. The event is deleted with its last track."""
    if track not in lock_tracks(event, actor):
        raise ConflictError(f"{track} is no longer a track of {event}.")
    remember_text(track, "A text of its former event", text_of_event(event))
    change(track, {"event": None})
    track.announcements.update(shared=False)
    audit(track, actor, f"Took the competition out of {event}.")
    outdate_boards(track)
    if not event.tracks.exists():
        event.delete()


@transaction.atomic
def share_organizer(event: Event, actor: User | None, person: User) -> None:
    tracks = lock_tracks(event, actor)
    event.organizers.add(person)
    _make_organizers(tracks, actor, [person])
    for track in tracks:
        audit(track, actor, f"Made {person.email} an organizer of all of {event}.")


@transaction.atomic
def remove_shared_organizer(event: Event, actor: User | None, person: User) -> None:
    """Remove an organizer from every track. As a former organizer of each, they can enter none."""
    tracks = lock_tracks(event, actor)
    if not event.organizers.exclude(pk=person.pk).exists():
        raise ConflictError("An event keeps at least one organizer. Add another first.")
    event.organizers.remove(person)
    for track in tracks:
        organizers.remove_organizer(track, actor, person)


@transaction.atomic
def enter_event(competition: Competition, actor: User | None, fields: dict[str, Any]) -> None:
    """Put an imported or copied competition into its event. An existing event keeps its own texts.

    It joins only an event with which it shares an organizer. Otherwise anyone could get at a bundle's truth
    by creating its event first.
    """
    event = Event.objects.filter(slug=fields["slug"]).first()
    if event is None:
        create_event(competition, actor, **fields)
    elif event.organizers.filter(organized=competition).exists() or not (actor or event.organizers.exists()):
        add_track(event, actor, competition)


def possible_tracks(person: User) -> QuerySet[Competition]:
    return person.organized.filter(event=None)


def _make_organizers(tracks: list[Competition], actor: User | None, people: Iterable[User]) -> None:
    for person in people:
        for track in (track for track in tracks if not is_organizer(person, track)):
            organizers.add_organizer(track, actor, person)


def _series_slug(series: str, actor: User | None) -> str:
    slug = slugify(series, allow_unicode=True)
    if series and not slug:
        raise InputError("The name of a series needs a letter or a digit.")
    events = Event.objects.filter(series_slug=slug)
    if slug and actor and events.exists() and not events.filter(organizers=actor).exists():
        raise NotAllowedError(f"Only an organizer of one of its events can add to the series {series}.")
    return slug


@transaction.atomic
def announce(event: Event, actor: User | None, title: str, text: str) -> None:
    """Announce in every track. Someone who is in teams of several tracks gets one mail."""
    tracks = lock_tracks(event, actor)
    validate(Announcement(competition=tracks[0], title=title, text=text, shared=True)).save()
    require_no_leak(tracks[:1], f"{title}\n{text}")
    _give_to_all_tracks(tracks)
    for track in tracks:
        audit(track, actor, f"Announced to all of {event}: {title}")
    members = Membership.objects.filter(competition__in=tracks, left=None, team__status=Team.Status.APPROVED)
    body = f"{text}\n\n{link_to('events:event', event.slug)}\n"
    mail_later(members.values_list("user__email", flat=True).distinct(), f"{event}: {title}", body)


@transaction.atomic
def withdraw_from_event(announcement: Announcement, actor: User | None) -> None:
    if (event := announcement.competition.event) is None:
        raise ConflictError("The competition has just left its event.")
    tracks = lock_tracks(event, actor)
    for track in tracks:
        audit(track, actor, f"Withdrew from all of {event} the announcement: {announcement.title}")
    same = {"title": announcement.title, "text": announcement.text, "posted": announcement.posted}
    Announcement.objects.filter(competition__in=tracks, shared=True, **same).delete()


def _give_to_all_tracks(tracks: list[Competition]) -> None:
    """Copy the event's announcements to each track that lacks them, if they pass its leak search."""
    held = {
        track: set(track.announcements.filter(shared=True).values_list("title", "text", "posted"))
        for track in tracks
    }
    everything = {each for own in held.values() for each in own}
    for track, own in held.items():
        if missing := sorted(everything - own):
            require_no_leak([track], *(f"{title}\n{text}" for title, text, _ in missing))
            Announcement.objects.bulk_create(
                Announcement(competition=track, title=title, text=text, posted=posted, shared=True)
                for title, text, posted in missing
            )

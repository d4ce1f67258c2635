"""A competition's event. Those who organize all of it manage it from any of its tracks."""

from copy import copy

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from posiboard.accounts.views import person
from posiboard.competitions.events import organizes_event
from posiboard.competitions.models import Competition, Event
from posiboard.events import services
from posiboard.organizer.forms import events as forms
from posiboard.organizer.views.common import confirmed, organizing, posted, redirect_to, run_if_valid, show


@organizing
def page(request: HttpRequest, competition: Competition) -> HttpResponse:
    if (event := competition.event) is None:
        return _without_event(request, competition)
    actor = person(request)
    if not organizes_event(actor, event):
        return show(request, competition, "event", event=event)
    details = forms.EventForm(posted(request, "details"), instance=copy(event))
    track = forms.AddTrackForm(posted(request, "track"), person=actor)
    sharing = forms.ShareOrganizerForm(posted(request, "sharing"), event=event)
    news = forms.SharedAnnouncementForm(posted(request, "news"), prefix="news")
    for form, act, message in (
        (
            details,
            lambda _: services.change_event(copy(event), actor, **details.edits),
            "The event is saved.",
        ),
        (track, lambda data: services.add_track(event, actor, **data), "The track is added."),
        (sharing, lambda data: services.share_organizer(event, actor, **data), "They organize every track."),
        (news, lambda data: services.announce(event, actor, **data), "It is posted in every track."),
    ):
        if run_if_valid(form, act):
            return redirect_to(request, competition, "event", message=message)
    return show(
        request,
        competition,
        "event",
        event=event,
        is_shared=True,
        tracks=event.tracks.order_by("title"),
        details=details,
        track=track,
        sharing=sharing,
        news=news,
    )


def _without_event(request: HttpRequest, competition: Competition) -> HttpResponse:
    actor = person(request)
    details = forms.EventForm(posted(request, "create"), initial={"year": timezone.now().year})
    joining = forms.JoinEventForm(posted(request, "joining"), person=actor)

    def create(_: object) -> None:
        fields = {name: details.cleaned_data[name] for name in forms.EventForm.Meta.fields}
        services.create_event(copy(competition), actor, **fields)

    if run_if_valid(details, create) or run_if_valid(
        joining, lambda data: services.add_track(data["event"], actor, copy(competition))
    ):
        return redirect_to(request, competition, "event", message="The competition is a track of the event.")
    return show(request, competition, "no_event", "event", details=details, joining=joining)


@organizing
def leave(request: HttpRequest, competition: Competition) -> HttpResponse:
    event = _event_of(competition)
    ending = " It is the last track, so the event ends." * (event.tracks.count() == 1)
    return confirmed(
        request,
        competition,
        "event",
        lambda: services.remove_track(event, person(request), competition),
        question=f"Take {competition} out of {event}?",
        consequence=f"It keeps its organizers, announcements, teams and results.{ending}",
        label="Take it out",
        message="The competition stands alone again.",
    )


@organizing
def remove_organizer(request: HttpRequest, competition: Competition, user_pk: int) -> HttpResponse:
    event = _event_of(competition)
    leaving = get_object_or_404(event.organizers, pk=user_pk)
    response = confirmed(
        request,
        competition,
        "event",
        lambda: services.remove_shared_organizer(event, person(request), leaving),
        question=f"Remove {leaving.email} from all of {event}?",
        consequence="They stop organizing every track. They saw the truth, so they can never enter one.",
        label="Remove them",
        message=f"{leaving.email} is no longer an organizer.",
    )
    return (
        response
        if organizes_event(person(request), event) or leaving != request.user
        else redirect("competitions:home")
    )


def _event_of(competition: Competition) -> Event:
    if competition.event is None:
        raise Http404("This competition is in no event.")
    return competition.event

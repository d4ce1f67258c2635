"""Events: what their tracks share, and who may see and do what."""

from datetime import timedelta

import pytest
from django.core import mail
from django.utils import timezone

from posiboard.competitions.models import Announcement, Competition, Event, Phase
from posiboard.competitions.services import disclosing, organizers, setup, teams
from posiboard.datasets.services.publishing import publish
from posiboard.events import services
from posiboard.organizer.services import delete_draft
from posiboard_scoring.errors import InputError
from tests.support import site
from tests.support.desk import CONFIRMED, Desk
from tests.support.events import make_event
from tests.support.walks import logfile_text

pytestmark = pytest.mark.django_db
HOUR = timedelta(hours=1)


def hidden_position(competition):
    landmark = competition.logfiles.filter(role="evaluation").last().landmarks.first()
    return f"{landmark.y:.8f}, {landmark.x:.8f}"


def close(phase):
    setup.change_phase(phase, None, closes=timezone.now() - HOUR)


def test_a_shared_organizer_can_never_enter_a_track_but_the_chair_of_one_may_enter_another():
    first, second = site.make_phase("first"), site.make_phase("second")
    colleague, track_chair = site.make_user(), site.organizer_of(second)
    event, chair = make_event(first, second)
    organizers.add_organizer(first.competition, None, colleague)
    services.share_organizer(event, chair, colleague)
    assert site.signed_in(colleague).get("/organize/second/truth.zip").status_code == 200
    with pytest.raises(InputError, match="organizes all of"):
        organizers.remove_organizer(second.competition, track_chair, colleague)

    services.remove_shared_organizer(event, chair, colleague)
    for phase in (first, second):
        assert site.signed_in(colleague).get(f"/organize/{phase.competition.slug}/").status_code == 403
        with pytest.raises(InputError, match="Organizers see the truth"):
            teams.create_team(phase.competition, colleague, "Insiders")
    teams.create_team(first.competition, track_chair, "Outsiders")
    with pytest.raises(InputError, match="at least one organizer"):
        services.remove_shared_organizer(event, chair, chair)


def test_nobody_in_a_team_gets_at_its_truth_through_an_event():
    first, second, third = map(site.make_phase, ("first", "second", "third"))
    event, chair = make_event(first, second)
    entrant = site.member_of(site.make_team(second))
    with pytest.raises(InputError, match="is in a team of Made-up second"):
        services.share_organizer(event, chair, entrant)
    assert not entrant.organized.exists()
    assert not entrant.events.exists()

    site.make_team(third, member=chair)
    with pytest.raises(InputError, match="Only an organizer of Made-up third"):
        services.add_track(event, chair, third.competition)
    services.share_organizer(event, chair, site.organizer_of(third))
    with pytest.raises(InputError, match="is in a team of Made-up third"):
        services.add_track(event, site.organizer_of(third), third.competition)
    assert event.tracks.count() == 2


def test_the_chair_of_one_track_cannot_change_the_event():
    first, second = site.make_phase("first"), site.make_phase("second")
    desk = Desk(second)
    event, chair = make_event(first, second)
    services.announce(event, chair, "Dinner", "At eight.")
    assert "the people below manage the event" in desk.post("event", details="yes", title="Mine")
    for route in (
        ["leave-event"],
        ["remove-shared-organizer", chair.pk],
        ["withdraw-announcement", desk.competition.announcements.get().pk],
    ):
        assert "Only those who organize all of" in desk.post(*route, **CONFIRMED)
    assert (Event.objects.get().title, event.tracks.count(), Announcement.objects.count()) == (
        event.title,
        2,
        2,
    )


def test_an_announcement_reaches_every_track_and_each_person_once(client, settings):
    first, second, late = map(site.make_phase, ("first", "second", "late"))
    event, chair = make_event(first, second)
    in_both = site.member_of(site.make_team(first))
    site.make_team(second, member=in_both)
    settings.SENDS_MAIL = True
    services.announce(event, chair, "Dinner", "At eight.")
    site.run_jobs()
    assert [each.to for each in mail.outbox] == [[in_both.email]]

    services.add_track(event, None, late.competition)
    pages = ["/events/meeting-2030/", *(f"/competitions/{slug}/" for slug in ("first", "second", "late"))]
    assert [client.get(page).text.count("At eight.") for page in pages] == [1, 1, 1, 1]
    services.withdraw_from_event(Announcement.objects.first(), chair)
    assert not Announcement.objects.exists()


@pytest.mark.parametrize("leaked", [0, 1])
def test_an_events_texts_pass_the_leak_search_of_every_track(leaked):
    phases = [site.make_phase(slug) for slug in ("first", "second")]
    released = phases[1 - leaked]
    close(released)
    disclosing.release_truth(released.competition, None)
    event, chair = make_event(*phases)
    text = f"Meet at {hidden_position(phases[leaked].competition)}"
    with pytest.raises(InputError, match=f"gives away the truth of {phases[leaked].competition}"):
        services.announce(event, chair, "Dinner", text)
    with pytest.raises(InputError, match="position of a hidden landmark"):
        services.change_event(event, chair, description=text)
    assert not Announcement.objects.exists()
    assert Event.objects.get().description == ""


def test_an_events_text_is_searched_for_truth_that_comes_later():
    draft = site.make_phase(published=False)
    make_event(draft)
    site.add_logfiles(draft.competition, "evaluation", {"logfile03.txt": logfile_text(3)})
    text = hidden_position(draft.competition)
    Event.objects.update(description=text)
    with pytest.raises(InputError, match="The event's texts"):
        publish(Competition.objects.get(), None)


def test_an_event_and_its_series_show_only_the_tracks_that_one_may_see(client):
    draft, earlier = site.make_phase("draft", published=False), site.make_phase("earlier")
    _, chair = make_event(draft)
    pages = ("/events/meeting-2030/", "/events/meeting-2030/winners/", "/series/meetings/")
    assert {client.get(page).status_code for page in pages} == {404}
    with pytest.raises(InputError, match="Only an organizer of one of its events"):
        make_event(earlier, year=2029)
    organizers.add_organizer(earlier.competition, None, chair)
    services.create_event(earlier.competition, chair, slug="old", title="Old", year=2029, series="MEETINGS")
    assert "2030" not in client.get("/series/meetings/").text
    page = site.signed_in(chair).get("/series/meetings/").text
    assert page.index("<h2>2030") < page.index("Made-up draft") < page.index("<h2>2029")


def test_winners_appear_once_a_final_has_closed_and_is_revealed_as_rounded_as_its_board(client):
    sealed, coarse = site.make_phase("sealed", results="sealed"), site.make_phase("coarse", tries=10)
    _, chair = make_event(sealed, coarse)
    for name, metres in (("Fourth", 9), ("First", 1.234), ("Second", 2), ("Third", 300)):
        site.submit(site.make_team(sealed, name), sealed, metres)
    site.submit(site.make_team(coarse, "Rough"), coarse, 5.67)

    def winners(visitor=client):
        finals = visitor.get("/events/meeting-2030/winners/").context["finals"]
        return [[each[1:] for each in podium.winners] for _, [podium] in finals]

    assert winners() == [[], []]
    close(sealed)
    close(coarse)
    assert winners() == winners(site.signed_in(chair)) == [[("Rough", "5.7")], []]
    disclosing.reveal(sealed, None, timezone.now())
    assert winners()[1] == [("First", "1.23"), ("Second", "2.00"), ("Fourth", "9.00")]


def test_the_home_page_shows_what_is_running_coming_and_past(client):
    past, over, ahead = map(site.make_phase, ("past", "over", "ahead"))
    site.make_phase("now")
    site.make_phase("soon", opens=timezone.now() + HOUR)
    close(past)
    setup.add_phase(past.competition, None, slug="open", kind="open", opens=past.opens)
    close(over)
    Phase.objects.filter(pk=ahead.pk).update(opens=timezone.now() + HOUR)
    make_event(over, ahead)
    page = client.get("/").text
    order = [
        "<h2>Running",
        "Made-up now",
        "Meeting 2030",
        "<h2>Coming",
        "Made-up soon",
        "<h2>Past",
        "Made-up past",
    ]
    assert sorted(order, key=page.index) == order


def test_an_event_ends_with_its_last_track():
    leaving, draft = site.make_phase("leaving"), site.make_phase("draft", published=False)
    event, chair = make_event(leaving, draft)
    services.announce(event, chair, "Dinner", "At eight.")
    services.remove_track(event, chair, leaving.competition)
    assert not leaving.competition.announcements.get().shared
    delete_draft(draft.competition)
    assert not Event.objects.exists()

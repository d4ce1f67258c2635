"""Copying a competition to a later year, and moving an event to another site."""

import io
from datetime import UTC, datetime

import pytest

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.copying import copy_competition
from posiboard.bundles.services.importing import import_bundle, passed_over
from posiboard.competitions.models import Competition, Event
from posiboard.competitions.services import disclosing, setup
from posiboard.datasets.files import members_of
from posiboard.events import services
from posiboard.trials.models import Timing
from posiboard_scoring.errors import InputError
from tests.support import site
from tests.support.events import make_event

pytestmark = pytest.mark.django_db
QUESTION = {"key": "sensors", "label": "Which sensors do you use?", "kind": "text", "required": True}


def exported(phase):
    export_bundle(phase.competition, target := io.BytesIO())
    return target.getvalue()


def imported(data, actor, slug):
    with members_of(site.incoming("export.zip", data)) as files:
        return import_bundle(files, actor, slug=slug)


def test_a_copy_has_the_settings_questions_and_phases_a_year_later_and_nothing_else():
    leap_day = datetime(2096, 2, 29, 12, tzinfo=UTC)
    final = site.make_phase(results="sealed", closes=leap_day, tries=2)
    original, chair = final.competition, site.organizer_of(final)
    settings = {
        "terms": "Be fair.",
        "pseudonymise": True,
        "numbers": {"percentile": 90},
        "teams_need_approval": False,
        "registration_questions": [QUESTION],
    }
    setup.change_competition(original, None, registration_closes=leap_day, groups={"A": ["*"]}, **settings)
    Timing.objects.create(competition=original, online_slack=42)
    setup.announce(original, None, "Old news", "Text")
    disclosing.reveal(final, None, leap_day)
    site.submit(site.make_team(final), final)
    with pytest.raises(InputError, match="Only an organizer"):
        copy_competition(original, site.make_user(), "next", "Next")

    copy_competition(original, chair, "next", "Next")
    copy = Competition.objects.get(slug="next")
    phase, moved = copy.phases.get(), datetime(2097, 2, 28, 12, tzinfo=UTC)
    assert {name: getattr(copy, name) for name in settings} == settings
    assert (copy.registration_closes, phase.closes, phase.reveals) == (moved, moved, None)
    assert (phase.opens.year, phase.results, phase.tries) == (final.opens.year + 1, "sealed", 2)
    assert (copy.published, copy.groups, copy.event) == (None, {}, None)
    assert Timing.objects.get(competition=copy).online_slack == 42
    assert copy.pseudonym_key != original.pseudonym_key
    assert not any(rows.exists() for rows in (copy.teams, copy.logfiles, copy.announcements))


def test_copied_tracks_meet_in_next_years_event_of_the_series():
    phases = [site.make_phase(slug) for slug in ("first", "second")]
    _, chair = make_event(*phases)
    for phase in phases:
        copy_competition(phase.competition, chair, f"{phase.competition.slug}-2031", "Next")
    later = Event.objects.get(year=2031)
    assert (later.slug, later.title, later.series_slug) == ("meeting-2031", "Meeting 2031", "meetings")
    assert later.tracks.count() == 2


def test_exported_tracks_form_their_event_again_with_its_announcements_once():
    phases = [site.make_phase(slug) for slug in ("first", "second")]
    event, chair = make_event(*phases)
    services.change_event(event, chair, description="By the sea.")
    services.announce(event, chair, "Dinner", "At eight.")
    exports = list(map(exported, phases))
    apart = imported(exports[0], stranger := site.make_user(), "apart")
    assert (apart.event, list(apart.organizers.all())) == (None, [stranger])
    assert not apart.announcements.get().shared
    with members_of(site.incoming("export.zip", exports[0])) as files:
        assert "has other organizers" in passed_over(files, apart)[-1]
    for phase in phases:
        services.remove_track(event, chair, phase.competition)

    host = site.make_user()
    tracks = [imported(data, host, f"moved-{number}") for number, data in enumerate(exports)]
    moved = Event.objects.get()
    assert (moved.title, moved.year, moved.series, moved.description) == (
        "Meeting 2030",
        2030,
        "Meetings",
        "By the sea.",
    )
    assert (list(moved.organizers.all()), set(moved.tracks.all())) == ([host], set(tracks))
    assert [track.announcements.get().shared for track in tracks] == [True, True]

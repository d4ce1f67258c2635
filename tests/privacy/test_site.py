"""Pseudonymised public copies on the site. The walks are made up."""

import io
import zipfile

import pytest
from django.test import Client
from django.urls import reverse

from posiboard.bundles.services.copying import copy_competition
from posiboard.bundles.services.importing import import_bundle
from posiboard.competitions.models import Competition
from posiboard.core.storage import read_stored
from posiboard.datasets import jobs
from posiboard.datasets.services import extras, truth
from posiboard.datasets.services.pseudonymising import set_pseudonymising
from posiboard.datasets.services.publishing import publish
from posiboard.trials.services.streaming import prepared_stream
from posiboard.trials.streams import lines_between
from posiboard_scoring.errors import InputError
from posiboard_scoring.pseudonyms import Pseudonyms
from tests.support.desk import Desk
from tests.support.formats import SAMPLES
from tests.support.site import add_logfiles, incoming, make_phase, make_user, run_jobs, signed_in
from tests.support.walks import logfile_text

pytestmark = pytest.mark.django_db
ADDRESS = b"a4:2b:b0:c9:17:5e"
SCAN = b"WIFI;1.184;130.671;Flat 3B;%b;2472;-71\n" % ADDRESS


@pytest.fixture
def draft():
    phase = make_phase(published=False)
    add_logfiles(phase.competition, "training", {"raw.txt": logfile_text(7) + SCAN + b"% near Flat 3B\n"})
    add_logfiles(phase.competition, "evaluation", {"logfile03.txt": logfile_text(3) + SCAN})
    return Desk(phase)


def public_files(competition):
    response = Client().get(reverse("datasets:everything", args=[competition.slug]))
    with zipfile.ZipFile(io.BytesIO(response.getvalue())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pseudonymised(desk):
    set_pseudonymising(desk.competition, None, True)
    run_jobs()
    publish(desk.competition, None)
    return public_files(desk.competition)


def new_address(competition):
    return Pseudonyms(competition.pseudonym_key).address(ADDRESS)


def test_it_is_on_for_a_competition_made_in_the_browser_and_off_for_a_bundle_that_does_not_ask():
    client = signed_in(make_user(may_organize=True))
    client.post(reverse("organizer:create"), {"title": "New", "slug": "new", "preset": "ipin2016"})
    made, imported = Competition.objects.get(slug="new"), SAMPLES["microsoft"].imported()
    assert (made.pseudonymise, imported.pseudonymise) == (True, False)
    assert made.pseudonym_key != imported.pseudonym_key
    assert public_files(imported)["training/survey.txt"] == SAMPLES["microsoft"].training["survey.txt"]


def test_a_bundle_can_ask_for_it():
    sample = SAMPLES["microsoft"]
    competition = sample.imported(
        more={"competition.toml": b"pseudonymise = true\n" + sample.files()["competition.toml"]}
    )
    traces = [data for name, data in public_files(competition).items() if name.endswith(".txt")]
    name = Pseudonyms(competition.pseudonym_key).name(b"guests")
    assert [(b"guests" in each, name in each) for each in traces] == [(False, True)] * 2


def test_turning_it_on_remakes_every_copy_and_stream_and_publishing_waits_for_that(draft):
    assert "Saved." in draft.post("settings", privacy="yes", pseudonymise="on")
    with pytest.raises(InputError, match="still being processed"):
        publish(draft.competition, None)
    files = pseudonymised(draft)
    streamed = b"".join(lines_between(prepared_stream(draft.logfile("logfile03.txt")).pk, 0, 1e6))
    for data in (files["training/raw.txt"], files["evaluation/logfile03.txt"], streamed):
        assert new_address(draft.competition) in data
    assert not any(secret in data for data in (*files.values(), streamed) for secret in (ADDRESS, b"Flat"))
    assert "added comments may hold names" in draft.read("logfile", draft.logfile("raw.txt").pk)


def test_turning_it_off_again_gives_the_original_bytes(draft):
    for is_on in (True, False):
        set_pseudonymising(draft.competition, None, is_on)
        run_jobs()
    logfile = draft.logfile("raw.txt")
    assert logfile.public_key == logfile.original_key


def test_it_stays_as_it_is_once_data_is_published(draft):
    publish(draft.competition, None)
    assert "Data is published" in draft.post("settings", privacy="yes", pseudonymise="on")
    assert not draft.competition.pseudonymise


def test_a_corrected_training_logfile_stays_pseudonymised(draft):
    before = pseudonymised(draft)["training/raw.txt"]
    truth.exclude_landmark(draft.logfile("raw.txt").landmarks.first(), None, "Pressed late")
    after = public_files(draft.competition)["training/raw.txt"]
    assert (after.count(b"POSI;"), ADDRESS in after) == (before.count(b"POSI;") - 1, False)


def test_a_logfile_can_be_pseudonymised_where_the_others_are_not(draft):
    logfile = draft.logfile("raw.txt")
    draft.competition.logfiles.filter(pk=logfile.pk).update(always_pseudonymised=True)
    with pytest.raises(InputError, match="being made again"):
        publish(draft.competition, None)
    jobs.process_logfile.enqueue(logfile_id=logfile.pk)
    run_jobs()
    publish(draft.competition, None)
    files = public_files(draft.competition)
    assert (ADDRESS in files["training/raw.txt"], ADDRESS in files["evaluation/logfile03.txt"]) == (
        False,
        True,
    )


def test_the_public_copy_of_a_hidden_recording_is_known_again_as_training_data(draft):
    scans = (
        b"WIFI;%d.5;1.5;guests;02:00:00:00:00:%02x;2412;-%d\n" % (n // 9, n % 9, 30 + n * n % 61)
        for n in range(180)
    )
    marks = (line for line in logfile_text(4).splitlines(keepends=True) if line.startswith(b"POSI"))
    add_logfiles(draft.competition, "evaluation", {"logfile04.txt": b"".join([*scans, *marks])})
    add_logfiles(
        draft.competition, "training", {"again.txt": pseudonymised(draft)["evaluation/logfile04.txt"]}
    )
    with pytest.raises(InputError, match="same recording as the training logfile again"):
        publish(draft.competition, None)


def exported(desk):
    with zipfile.ZipFile(io.BytesIO(desk.export())) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def imported(files):
    competition = import_bundle([incoming(*each) for each in files.items()], None, slug="moved")
    run_jobs()
    return competition


@pytest.mark.parametrize("left_out", ["nothing/", "export/"])
def test_the_key_moves_with_an_export(draft, left_out):
    before = pseudonymised(draft)
    moved = imported({name: data for name, data in exported(draft).items() if not name.startswith(left_out)})
    assert moved.pseudonym_key == draft.competition.pseudonym_key
    assert read_stored(moved.logfiles.get(name="raw").public_key) == before["training/raw.txt"]


def test_an_export_whose_settings_are_edited_to_ask_for_it_gets_new_copies(draft):
    publish(draft.competition, None)
    files = exported(draft)
    files["competition.toml"] = files["competition.toml"].replace(
        b"pseudonymise = false", b"pseudonymise = true"
    )
    moved = imported(files)
    publish(moved, None)
    assert new_address(moved) in public_files(moved)["training/raw.txt"]


def test_a_file_with_the_key_is_not_published(draft):
    with pytest.raises(InputError, match="secret key"):
        extras.add_attachment(
            draft.competition,
            None,
            "Settings",
            file=incoming("settings.toml", exported(draft)["competition.toml"]),
        )


def test_a_format_that_cannot_be_pseudonymised_says_so_before_publishing():
    competition = SAMPLES["other"].imported(publish=False)
    set_pseudonymising(competition, None, True)
    assert "so it cannot replace them" in Desk(competition.phases.get()).read("publish")


def test_it_is_on_for_next_years_copy_under_a_key_of_its_own(draft):
    copy = copy_competition(draft.competition, draft.user, "next", "Next year")
    assert (draft.competition.pseudonymise, copy.pseudonymise) == (False, True)
    assert copy.pseudonym_key != draft.competition.pseudonym_key

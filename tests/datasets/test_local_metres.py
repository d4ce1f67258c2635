"""A competition in local metres with no floors, whose truth comes without recordings."""

import pytest

from posiboard.bundles.services.importing import import_bundle
from posiboard.competitions.models import Competition
from posiboard.competitions.services.setup import change_competition
from posiboard.datasets.selectors import truth_of
from posiboard.datasets.services.extras import add_attachment
from posiboard.datasets.services.logfiles import remove_logfile
from posiboard_scoring.errors import InputError
from tests.support.desk import Desk
from tests.support.site import add_logfiles, incoming, make_user
from tests.support.walks import logfile_text

MANIFEST = b"""
slug = "hall"
title = "Made-up hall"
rules = "ipin2016"
coordinates = "local"

[numbers]
floor_penalty = 0
building_penalty = 0

[[phases]]
slug = "final"
kind = "final"
opens = 2020-01-01T00:00:00Z
"""
TRUTH = b"1551769307,0,0\n1551769342,7.06,31.51\n1551769401,-122.5,223.07\n"


def imported(files, manifest=MANIFEST):
    files = {"competition.toml": manifest, **files}
    return import_bundle([incoming(*each) for each in files.items()], make_user(), publish=True)


@pytest.fixture
def desk(db):
    return Desk(imported({"evaluation/GT_run.csv": TRUTH}).phases.get())


def test_landmarks_are_stored_and_shown_as_metres_without_floors(desk):
    track = truth_of(desk.phase)["run"]
    assert [(name, values.tolist()) for name, values in track.columns().items()][1:] == [
        ("x", [0, 7.06, -122.5]),
        ("y", [0, 31.51, 223.07]),
    ]
    page = desk.read("logfile", desk.logfile("run.txt").pk)
    assert '<td class="number">-122.500</td><td class="number">223.070</td>' in page
    assert not any(word in page for word in ("atitude", ">Floor<", ">Building<", "POSI"))


def test_landmarks_are_drawn_on_their_own_axes(desk):
    (drawn,) = desk.get("landmarks-figure", desk.logfile("run.txt").pk).json()["data"]
    assert (drawn["x"], drawn["y"]) == ([0, 7.06, -122.5], [0, 31.51, 223.07])


def test_a_landmark_is_corrected_in_metres_even_to_the_origin(desk):
    landmark = desk.logfile("run.txt").landmarks.all()[1]
    form = desk.get("landmark", landmark.pk).context["correction"]
    assert [field.name for field in form.visible_fields()] == ["time", "x", "y", "reason"]
    desk.post("landmark", landmark.pk, correct="yes", time=landmark.time, x=0, y=0, reason="At the door.")
    assert "at 1551769342 s of run.txt: x from 7.06 to 0.0, y from 31.51 to 0.0" in desk.last_act


def test_a_file_with_a_hidden_position_to_the_centimetre_is_refused(desk):
    add_attachment(
        desk.competition, None, "Beacons", file=incoming("beacons.csv", b"1,0.00,0.00\n2,7.16,31.51")
    )
    with pytest.raises(InputError, match="position of a hidden landmark"):
        add_attachment(desk.competition, None, "Doors", file=incoming("doors.csv", b"1,7.06,31.51"))


def test_a_logfile_with_degrees_needs_its_truth_in_metres(desk, client):
    add_logfiles(desk.competition, "training", {"alone.txt": logfile_text(1)})
    assert "in WGS84 degrees, but the rules are in local metres" in desk.logfile("alone.txt").notes[0]
    add_logfiles(desk.competition, "training", {"walk.txt": logfile_text(2), "GT_walk.csv": b"3,1.25,2.5"})
    copy = desk.get("public-copy", desk.logfile("walk.txt").pk).getvalue()
    assert (b"POSI" in copy, copy.count(b"ACCE")) == (False, 41)


def test_truth_without_floors_is_not_published_where_a_floor_has_a_penalty(db):
    with pytest.raises(InputError, match="floor"):
        imported({"evaluation/GT_run.csv": TRUTH}, MANIFEST.replace(b"floor_penalty = 0", b""))
    assert not Competition.objects.exists()


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"choices": {"coordinates": "wgs84"}}, "in local metres, and cannot be converted"),
        ({"numbers": {"floor_penalty": 15}}, "names no floors"),
    ],
)
def test_rules_that_the_data_does_not_fit_are_refused_until_it_is_removed(desk, change, cause):
    before = desk.competition.rules
    with pytest.raises(InputError, match=cause):
        change_competition(desk.competition, None, **change)
    assert desk.competition.rules == before
    remove_logfile(desk.logfile("run.txt"), None)
    change_competition(desk.competition, None, **change)
    assert desk.competition.rules != before


def test_the_truth_of_the_xdr_challenge_imports_and_publishes(db, reference_data):
    files = {
        f"evaluation/{path.name}": path.read_bytes() for path in (reference_data / "xdr/truth").iterdir()
    }
    truth = truth_of(imported(files).phases.get())
    assert sum(map(len, truth.values())) == 96


def test_landmarks_in_milliseconds_are_shown_and_checked_on_that_clock(db):
    truth = b"1551769307000,0,0\n1551769308000,70.06,31.51\n"
    desk = Desk(imported({"evaluation/GT_run.csv": truth}).phases.get())
    page = desk.read("logfile", desk.logfile("run.txt").pk)
    assert "Time (ms)" in page
    assert "77 m between 1551769307000.000 ms and 1551769308000.000 ms" in page

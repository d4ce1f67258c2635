"""Placing landmarks and calibrating plans, as the pages' scripts do it."""

import io
import json

import pytest
from django.urls import reverse
from PIL import Image

from posiboard.competitions.services import setup
from posiboard.contributions.services import offering
from posiboard.datasets.selectors import landmarks_of
from posiboard.surveying.models import PlanDraft, Walk
from posiboard_scoring import read_logfile
from posiboard_scoring.floormap import read_calibrations
from tests.support import site
from tests.support.files import png, upload
from tests.support.raw_walks import add_files, contribute, true_marks, zeroed
from tests.support.walks import LANDMARK_TIMES, logfile_text

ROUTE = "x,y,floor\n" + "".join(f"{time},0,2\n" for time in LANDMARK_TIMES)


class Editor:
    def __init__(self, user, url):
        self.client, self.url = site.signed_in(user), url
        self.page = self.client.get(url)
        self.state = self.page.context["state"]

    def post(self, url, **fields):
        reply = self.client.post(
            url, {"version": self.state["version"], **fields}, headers={"Accept": "application/json"}
        )
        self.state |= reply.json()
        return reply

    def save(self, work):
        return self.post(self.state["saveUrl"], work=json.dumps(work))

    def follow(self, **route):
        return self.post(self.state["routeUrl"], **route)

    def use(self):
        return self.client.post(self.url, follow=True)


def placing(competition, name, data=None):
    """The organizer's editor for a logfile, which is uploaded first if `data` is given."""
    if data:
        site.add_logfiles(competition, "training", {name: data})
    organizer, logfile = competition.organizers.get(), competition.logfiles.get(original_name=name)
    reply = site.signed_in(organizer).post(reverse("fieldwork:place", args=[competition.slug, logfile.pk]))
    site.run_jobs()
    return Editor(organizer, reply.url), logfile


def calibrating(competition, image):
    organizer = competition.organizers.get()
    site.signed_in(organizer).post(reverse("fieldwork:drafts", args=[competition.slug]), {"uploads": image})
    return Editor(organizer, reverse("fieldwork:draft", args=[competition.slug, PlanDraft.objects.get().pk]))


@pytest.fixture
def in_metres(db):
    return setup.create_competition(
        site.make_user(), slug="hall", title="Hall", choices={"coordinates": "local"}
    )


@pytest.mark.parametrize("trial", ["01", "24", "51"])
def test_the_museums_walks_get_their_landmarks_back_by_upload(competition, museum, reference_data, trial):
    route = (reference_data / f"survey/Trial{trial}.tra").read_bytes()
    originals = list(museum.rglob(f"*Trial{trial}_*.txt"))
    assert originals
    for path in originals:
        editor, logfile = placing(competition, path.name, zeroed(path.read_bytes()))
        editor.follow(file=upload("route.tra", route))
        assert len(editor.state["legs"]) == len(editor.state["presses"]) - 1
        editor.use()

        copy = editor.client.get(reverse("organizer:public-copy", args=[competition.slug, logfile.pk]))
        found, true = (read_logfile(each).landmarks.columns() for each in (copy.getvalue(), path))
        assert all(found[name] == pytest.approx(true[name], abs=1e-11) for name in true)


def test_a_stray_press_is_dropped_and_the_others_follow_a_route_in_metres(in_metres):
    raw = zeroed(logfile_text(7, landmark_times=(3, 3.5, *LANDMARK_TIMES[1:])))
    editor, logfile = placing(in_metres, "walk.txt", raw)
    refusal = editor.follow(file=upload("route.csv", ROUTE.encode()))
    assert "6 presses, but route.csv has 5 points" in refusal.json()["errors"][0]
    assert "6 of its 6 presses are not placed" in editor.use().text

    editor.save([None, "dropped", None, None, None, None])
    editor.follow(file=upload("route.csv", ROUTE.encode()))
    editor.use()

    landmarks = landmarks_of(logfile)
    assert landmarks.time.tolist() == landmarks.x.tolist() == list(LANDMARK_TIMES)
    assert placing(in_metres, "walk.txt")[0].state["work"][:2] == [[3, 0, 2, 0], "dropped"]


def test_a_repetition_takes_the_route_of_another_logfile(competition):
    editor, _ = placing(competition, "again.txt", zeroed(logfile_text(7, landmark_times=(2, 5, 9, 14, 18))))
    [key] = [key for key, title in editor.page.context["routes"] if title.startswith("survey.txt")]
    editor.follow(source=key)
    assert editor.state["work"] == [pytest.approx(mark, abs=1e-9) for mark in true_marks(9)]


def test_a_contributor_is_offered_no_logfile_of_the_competition(competition, student):
    contribution = contribute(competition, student)
    add_files(contribution, {"again.txt": zeroed(logfile_text(8))})
    again = contribution.workspace.walks.get(name="again.txt")
    editor = Editor(student, reverse("fieldwork:walk", args=[competition.slug, again.pk]))
    hidden = competition.logfiles.get(name="logfile01")

    assert editor.state["earlier"] == true_marks(7)
    assert editor.follow(source=f"logfile-{hidden.pk}").status_code == 400
    [(key, _)] = editor.page.context["routes"]
    assert editor.follow(source=key).json()["work"] == true_marks(7)


def test_work_is_kept_and_an_old_tab_cannot_overwrite_it(competition):
    editor, _ = placing(competition, "walk.txt", zeroed(logfile_text(7)))
    old_tab = Editor(competition.organizers.get(), editor.url)
    marks = [true_marks(7)[0], "dropped", None, None, None]
    editor.save(marks)
    assert old_tab.save([None] * 5).status_code == 409
    assert placing(competition, "walk.txt")[0].state["work"] == marks


@pytest.mark.parametrize(
    "mark", [[7.6, 95, 1, 1], [0, 0, 1, 1], [7.6, 45, 1.5, 1], [7.6, float("nan"), 1, 1], "x"]
)
def test_a_mark_that_is_no_position_is_refused(competition, mark):
    editor, _ = placing(competition, "walk.txt", zeroed(logfile_text(7)))
    assert editor.save([mark, None, None, None, None]).status_code == 400
    assert Walk.objects.get().marks == [None] * 5


def test_placing_a_published_logfile_on_the_hidden_truth_is_refused(competition):
    editor, logfile = placing(competition, "survey.txt")
    editor.save(true_marks(1))
    assert "hidden truth" in editor.use().text
    assert landmarks_of(logfile).y.tolist() == pytest.approx([mark[1] for mark in true_marks(9)], abs=1e-9)


def test_a_plan_is_calibrated_by_a_length_downloaded_and_used(in_metres):
    editor = calibrating(in_metres, upload("hall.png", png()))
    assert "Calibrate the plan first" in editor.use().text
    ruler = {"method": "length", "ruler": [[0, 30], [0, 0], [40, 0]], "metres": 20, "floor": 2}
    editor.save(editor.state["work"] | ruler)

    [calibration] = read_calibrations(editor.client.get(f"{editor.url}plan.cal").content, "hall.cal")
    editor.use()

    assert (calibration.x, calibration.y, calibration.metres_per_pixel, calibration.floor) == (
        10,
        7.5,
        0.5,
        2,
    )
    assert in_metres.floor_plans.get().calibration == calibration
    again = editor.client.post(
        reverse("fieldwork:recalibrate", args=["hall", in_metres.floor_plans.get().pk])
    )
    assert read_calibrations(editor.client.get(f"{again.url}plan.cal").content, "hall.cal") == [calibration]


def test_a_photo_of_a_plan_is_turned_upright_and_loses_its_exif_data(competition, student):
    photo, exif = io.BytesIO(), Image.Exif()
    exif.update({0x0112: 6, 0x013B: "Its owner"})
    Image.new("RGB", (40, 30)).save(photo, "JPEG", exif=exif)
    add_files(offering.start(competition, student, "Hall"), {"photo.jpg": photo.getvalue()})

    draft = PlanDraft.objects.get()
    served = (
        site.signed_in(student).get(reverse("fieldwork:draft-image", args=["walks", draft.pk])).getvalue()
    )
    assert (draft.width, draft.height) == Image.open(io.BytesIO(served)).size == (30, 40)
    assert b"Its owner" not in served

"""Labels of landmarks and logfiles. The walks are made up."""

import io
import zipfile

import pytest
from django.test import Client
from django.urls import reverse

from posiboard.bundles.services.importing import import_bundle
from posiboard.datasets.models import Landmark
from posiboard.datasets.selectors import landmarks_of
from posiboard.datasets.services import truth
from posiboard.leaderboard.reports import report_of
from posiboard.organizer.results_by_label import results_by_label
from posiboard.submissions.results import shown_evaluations
from posiboard.submissions.services import submitting
from posiboard_scoring.errors import InputError
from posiboard_scoring.reading.labels import Labels, read_labels
from posiboard_scoring.reading.truth import format_truth_csv
from posiboard_scoring.report.scored_files import score_with_walks
from posiboard_scoring.rules import IPIN2016, rules_named
from posiboard_scoring.statistics import errors_by_carrying, errors_by_label
from posiboard_scoring.submission.reading import Upload
from tests.submissions.test_other_rules import hand_in
from tests.support import onsite
from tests.support.desk import Desk, text_of
from tests.support.running import BUNDLE_TOML
from tests.support.site import add_logfiles, incoming, make_phase, make_team, make_user, run_jobs, submit
from tests.support.walks import estimates_csv, logfile_text, position

pytestmark = pytest.mark.django_db


def estimates():
    """1 m off, but 9 m at the landmark at 7 s of logfile01."""
    near, far = (b"logfile01,7.000,%.10f" % position(1, 7, metres)[0] for metres in (1, 9))
    return estimates_csv(1).replace(near, far)


@pytest.fixture
def desk():
    phase = make_phase()
    submitting.submit(make_team(phase), phase, [Upload("estimates.csv", estimates())])
    run_jobs()
    return Desk(phase)


def label(desk, text, *times, name="logfile01.txt", **more):
    logfile = desk.logfile(name)
    ticked = list(logfile.landmarks.filter(time__in=times).values_list("pk", flat=True))
    return desk.post("landmark-labels", logfile.pk, label=text, ticked=ticked, **more)


def mean_on_the_board(desk):
    run_jobs()
    return shown_evaluations(desk.phase).get().mean


def means(errors):
    return {name: (len(each), round(each.mean, 2)) for name, each in errors.items()}


def test_the_report_and_the_organizers_results_break_errors_down_by_label(desk):
    assert "Saved for 2 landmarks" in label(desk, " Stairs", 7, 11)
    desk.post("labels", label="in a pocket", ticked=[desk.logfile("logfile02.txt").pk])
    submission = desk.phase.submissions.get()
    walks = report_of(submission).walks
    assert means(errors_by_label(walks)) == {"stairs": (2, 5), "": (8, 1)}
    assert means(errors_by_carrying(walks)) == {"in a pocket": (5, 1), "": (5, 2.6)}
    page = text_of(desk.client.get(reverse("leaderboard:report", args=[submission.pk])))
    assert all(each in page for each in ("By label", "stairs", "in a pocket"))
    table = results_by_label(desk.phase)
    assert (table.labels, table.carried) == ({"stairs": 2, "": 8}, {"in a pocket": 5, "": 5})
    assert table.rows[0].scores[1:] == pytest.approx([9, 1, 1, 3], abs=0.01)
    assert "Carried: in a pocket" in desk.read("results-by-label")


def test_one_step_leaves_a_label_out_of_the_score_and_one_brings_it_back(desk):
    label(desk, "lift", 7)
    truth.exclude_landmark(desk.logfile().landmarks.get(time=19), None, "Pressed late")
    desk.post("leave-out-label", **{"leave-out": "lift"})
    assert mean_on_the_board(desk) == pytest.approx(1, abs=0.01)
    with zipfile.ZipFile(io.BytesIO(desk.get("truth").getvalue())) as archive:
        assert len(archive.read("truth/GT_logfile01.csv").splitlines()) == 1 + 3
    desk.post("leave-out-label", **{"bring-back": "lift"})
    assert mean_on_the_board(desk) == pytest.approx(17 / 9, abs=0.01)


def test_a_way_of_carrying_can_be_left_out_unless_nothing_would_be_scored(desk):
    desk.post("labels", label="in a bag", ticked=[desk.logfile().pk])
    desk.post("leave-out-label", **{"leave-out": "in a bag"})
    assert mean_on_the_board(desk) == pytest.approx(1, abs=0.01)
    assert submit(make_team(desk.phase, "B"), desk.phase).status == "scored"
    assert "would leave every landmark" in desk.post("labels", label="in a bag", all="yes")
    assert desk.logfile("logfile02.txt").carried == ""


def test_a_label_reaches_the_same_positions_in_other_hidden_walks_but_in_no_public_one():
    desk = Desk(make_phase(published=False))
    again = logfile_text(1).replace(b";9.8;", b";9.7;")
    add_logfiles(desk.competition, "evaluation", {"again.txt": again, "below.txt": logfile_text(1, floor=0)})
    add_logfiles(desk.competition, "training", {"public.txt": again})
    label(desk, "stairs", 7, everywhere="on")
    labelled = Landmark.objects.filter(label="stairs").values_list("logfile__original_name", "time")
    assert sorted(labelled) == [("again.txt", 7), ("logfile01.txt", 7)]


def test_nothing_ticked_is_refused_and_an_empty_label_takes_labels_away(desk):
    assert "Tick the rows" in label(desk, "stairs")
    label(desk, "stairs", all="yes")
    label(desk, "", 3, 7)
    assert [each.label for each in desk.logfile().landmarks.all()] == ["", "", *["stairs"] * 3]


def test_teams_get_the_labels_of_public_landmarks(desk):
    label(desk, "outdoors", 3, name="survey.txt")
    desk.post("labels", label="in the hand", all="yes")
    data = Client().get(reverse("datasets:file", args=["walks", "training/GT_survey.csv"])).getvalue()
    assert read_labels(data, "GT_survey.csv", IPIN2016) == Labels(["outdoors", "", "", "", ""], "in the hand")


def test_labels_come_from_a_truth_file_and_outlast_one_that_has_none(desk):
    logfile = desk.logfile()
    header, *rows = (plain := format_truth_csv(landmarks_of(logfile))).decode().splitlines()
    named = [f"{row},{'Lift' * row.startswith('7.')},swinging" for row in reversed(rows)]
    for data in ("\n".join([f"{header},Label,carried", *named]).encode(), plain):
        truth.replace_truth(logfile, None, incoming("GT.csv", data))
        assert [each.label for each in logfile.landmarks.all()] == ["", "lift", "", "", ""]
        assert desk.logfile().carried == "swinging"


def test_a_column_that_names_points_or_buttons_holds_no_labels():
    data = "time,lat,lon,floor,{}\n1,45.1,7.6,0,{}\n2,45.2,7.6,0,{}\n".format
    assert read_labels(data("label", "P1", "P2").encode(), "GT", IPIN2016).landmarks is None
    on_site = rules_named("ipin-onsite")
    assert read_labels(data("label", "hall", "lift").encode(), "GT", on_site).landmarks is None
    assert read_labels(data("category", "hall", "=lift").encode(), "GT", on_site).landmarks == [
        "hall",
        "lift",
    ]
    with pytest.raises(InputError, match="carried in one way"):
        read_labels(data("carried", "bag", "pocket").encode(), "GT", IPIN2016)


def test_the_downloaded_truth_gives_an_offline_report_its_labels(desk, tmp_path):
    label(desk, "stairs", 7, 11)
    with zipfile.ZipFile(io.BytesIO(desk.get("truth").getvalue())) as archive:
        archive.extractall(tmp_path)
    (tmp_path / "A.csv").write_bytes(estimates())
    (walks,) = score_with_walks([tmp_path / "A.csv"], tmp_path / "truth").walks.values()
    assert means(errors_by_label(walks)) == {"stairs": (2, 5), "": (8, 1)}


def test_labels_and_what_is_left_out_move_with_an_export(desk):
    label(desk, "lift", 7)
    desk.post("leave-out-label", **{"leave-out": "lift"})
    with zipfile.ZipFile(io.BytesIO(desk.export())) as archive:
        moved = import_bundle(
            [incoming(name, archive.read(name)) for name in archive.namelist()], None, slug="moved"
        )
    assert moved.left_out_labels == ["lift"]
    assert Landmark.objects.get(logfile__competition=moved, label="lift").time == 7


def test_an_on_site_run_that_passes_a_landmark_over_keeps_the_others_labels():
    toml = f'rules = "ipin-onsite"\n{BUNDLE_TOML}'.encode()
    files = [
        incoming("competition.toml", toml),
        incoming("evaluation/groundTruth.txt", onsite.ground_truth()),
    ]
    desk = Desk(import_bundle(files, make_user(), publish=True).phases.get())
    label(desk, "stairs", 3, name="groundTruth.txt")
    logs = onsite.run([5, 6, 7, 8], ("hall", "A-3", "exit"))
    hand_in(desk.phase, make_team(desk.phase), logs)
    run_jobs()
    assert results_by_label(desk.phase).rows[0].scores[1:] == pytest.approx([7, 7.25], abs=0.02)

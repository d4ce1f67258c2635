"""From the end of a trial to the leaderboard."""

from datetime import timedelta

import numpy as np
import pytest
from django.test import Client
from django.utils import timezone

from posiboard.core.queue import sweep
from posiboard.core.storage import read_stored
from posiboard.datasets.services.publishing import publish
from posiboard.submissions.models import Submission
from posiboard.submissions.packing import unpack_errors
from posiboard.submissions.results import estimates_of
from posiboard.trials.estimates import as_submission, read_position
from posiboard.trials.protocol import GRACE
from posiboard.trials.services.organizing import set_initial_position
from posiboard_scoring.public_site import PublicSite
from posiboard_scoring.rules import IPIN2023
from posiboard_scoring.submission.reading import Upload, read_submission
from tests.support.entering import phase_url
from tests.support.site import add_logfiles, make_team, run_jobs
from tests.support.trials import Wire, near_truth, trial_phase, validation_phase

pytestmark = pytest.mark.django_db


def scores(phase):
    run_jobs()
    return {
        row["team"]: row["score"] for row in Client().get(f"{phase_url(phase)}leaderboard/").json()["rows"]
    }


def test_a_finished_trial_is_on_the_board_as_received_at_its_start(clock):
    phase, started = trial_phase(), timezone.now()
    _, last = Wire.of(make_team(phase), phase).walk(clock, metres_off=2)
    assert (last.status_code, last.text[:13]) == (405, "-1.000,0.000,")
    assert scores(phase) == {"A": 2.0}
    submission = Submission.objects.get()
    assert (submission.received, submission.logfiles, submission.warnings) == (started, ["logfile01"], [])


def test_its_file_reads_as_the_same_estimates(clock):
    phase = trial_phase()
    Wire.of(make_team(phase), phase).walk(clock)
    submission = Submission.objects.get()
    upload = Upload(submission.file_name, read_stored(submission.file_key))
    again = read_submission([upload], PublicSite.of({"logfile01": None}, [], []), IPIN2023).estimates
    for name, values in estimates_of(submission)["logfile01"].columns().items():
        assert values.tolist() == again["logfile01"].columns()[name].tolist()


@pytest.mark.parametrize(
    ("run", "truth", "official"), [("S323ZENODOTS01", "01", 5.75), ("S323ZENODOTZ02", "02", 4.35)]
)
def test_an_official_run_posted_offline_gets_its_official_score(reference_data, run, truth, official):
    folder, phase = reference_data / "ipin2023", trial_phase("offline-trials")
    made_up = "\n".join(f"ACCE;{second + 0.036:.3f};{second}.5;0.3;0.1;9.8;3" for second in range(2000))
    ground_truth = (folder / f"GT_IPIN2023_T3_ScoringTrial{truth}.csv").read_bytes()
    add_logfiles(
        phase.competition, "evaluation", {"logfile03.txt": made_up.encode(), "GT_logfile03.csv": ground_truth}
    )
    publish(phase.competition, None)
    rows = [line.replace(" ", "").split(",") for line in (folder / f"{run}.est").read_text().splitlines()]
    trial = Wire.of(make_team(phase), phase, "logfile03")
    assert len(trial.lines("nextdata?offline")) == 2000
    assert trial.post("\n".join(",".join([row[0], *row[4:]]) for row in rows)).status_code == 201
    assert scores(phase) == {"A": official}
    errors = unpack_errors(Submission.objects.get().evaluations.get().points)["logfile03"].error
    assert errors == pytest.approx(np.loadtxt(folder / f"{run}.errors.txt"), abs=0.001)


def test_a_timed_out_trial_counts_with_the_estimates_that_it_has(clock):
    phase = trial_phase()
    trial = Wire.of(make_team(phase), phase)
    for call in ("nextdata", f"nextdata?position={near_truth(0, 0)}"):
        trial.get(call)
        clock.shift(1)
    clock.shift(20)
    assert trial.get(f"nextdata?position={near_truth(19)}").status_code == 405
    # The landmarks are 3, 7, 11, 15 and 19 m from the start.
    assert scores(phase) == {"A": 16.0}
    assert "timed out" in Submission.objects.get().warnings[0]


@pytest.mark.parametrize(
    ("takes", "call", "due"), [("online", "nextdata", 16.5), ("offline", "nextdata?offline", 3600)]
)
def test_the_sweep_ends_an_abandoned_trial_with_its_initial_position(clock, takes, call, due):
    phase = trial_phase(f"{takes}-trials")
    longitude, latitude, floor = read_position(near_truth(0, 0))
    logfile = phase.competition.logfiles.get(name="logfile01")
    set_initial_position(logfile, None, longitude=longitude, latitude=latitude, floor=floor)
    trial = Wire.of(make_team(phase), phase)
    trial.get(call)
    clock.shift(due + GRACE)
    sweep()
    assert not Submission.objects.exists()
    clock.shift(1)
    sweep()
    sweep()
    assert (scores(phase), Submission.objects.count()) == ({"A": 16.0}, 1)
    assert trial.get(call).text.startswith(f"-1.000,{-GRACE - 1:.3f},")


def test_two_trials_with_the_same_estimates_are_two_submissions(clock):
    phase = trial_phase("offline-trials")
    team = make_team(phase)
    for logfile in ("logfile01", "logfile02"):
        Wire.of(team, phase, logfile).download_and_post()
    assert sorted(each.logfiles for each in team.submissions.all()) == [["logfile01"], ["logfile02"]]


def test_a_trial_that_starts_before_the_deadline_counts_and_wins_a_tie_by_its_start(clock):
    phase = trial_phase("offline-trials", closes=timezone.now() + timedelta(seconds=10))
    second, first, late = (Wire.of(make_team(phase, name), phase) for name in ("Second", "First", "Late"))
    for trial in (first, second):
        trial.get("nextdata?offline")
        clock.shift(6)
    assert late.get("nextdata?offline").status_code == 403
    assert [trial.post(f"1.0,{near_truth(1)}").status_code for trial in (second, first)] == [201, 201]
    assert list(scores(phase)) == ["First", "Second"]


def test_each_testing_run_that_ends_is_a_submission_and_a_reload_loses_none(clock):
    phase = validation_phase()
    trial = Wire.of(make_team(phase), phase, offline=True)
    for metres_off in (3, 2):
        trial.download_and_post(metres_off)
        trial.get("reload")
    trial.get("nextdata?offline")
    trial.get("reload")
    assert (scores(phase), Submission.objects.count()) == ({"A": pytest.approx(2, abs=0.001)}, 2)


def test_no_position_makes_the_scoring_fail():
    phase = trial_phase("offline-trials")
    trial = Wire.of(make_team(phase), phase)
    trial.get("nextdata?offline")
    assert (
        trial.post("1.0,nan,nan,nan\n5.0,7,1e300,1\n9.0,7,45,1e30\n13.0,here\n17.0,180,-90,0").status_code
        == 201
    )
    assert 4e6 < scores(phase)["A"] < 2e7
    assert "4 of 6 positions" in Submission.objects.get().warnings[0]


@pytest.mark.parametrize(
    ("text", "position"),
    [
        ("11.1,49.4,1.0", (11.1, 49.4, 1)),
        ("11.1;49.4;-1", (11.1, 49.4, -1)),
        ("11,1;49,4;2", (11.1, 49.4, 2)),
        ("1.11e1, 49.4; 0.6", (11.1, 49.4, 1)),
        ("0.1,0.2,0.3", (0.1, 0.2, 0)),
        ("1,2,-2.5", (1, 2, -3)),
        *(
            (text, None)
            for text in ("1,2", "1,2,3,4", "1,,3", "nan,2,3", "1,2,inf", "181,2,3", "1,91,3", "1,2,1e9")
        ),
    ],
)
def test_reading_a_position(text, position):
    assert read_position(text) == position


def test_the_first_of_two_estimates_for_one_time_stands_and_an_unread_one_is_zero():
    lines = [
        "0.027,0,0,9,1;1;1",
        "0.000,0,0,9,2,2,2",
        "0.027,0,0,9,3,3,3",
        "1.000,0,0,9,?",
        "1.000,0,0,9,4,4,4",
    ]
    track = as_submission("a", lines, timed_out=False).estimates["a"]
    assert track.time.tolist() == [0, 0.027, 1]
    assert track.longitude.tolist() == track.latitude.tolist() == track.floor.tolist() == [2, 1, 0]

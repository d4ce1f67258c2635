"""Trials under rules whose try covers all logfiles, and on other recordings and coordinates."""

import httpx
import pytest
from django.test import Client

from posiboard.bundles.services.importing import import_bundle
from posiboard.datasets.services.publishing import publish
from posiboard.submissions.models import Submission
from posiboard.submissions.results import estimates_of
from posiboard.submissions.tries import phase_tries
from posiboard.trials.models import Trial
from posiboard.trials.services.organizing import reset_trial
from posiboard_scoring import evaal
from tests.support.recordings import ranges
from tests.support.site import (
    incoming,
    make_phase,
    make_team,
    make_user,
    member_of,
    organizer_of,
    run_jobs,
    signed_in,
)
from tests.support.trials import Wire, near_truth, scores

pytestmark = pytest.mark.django_db


def run(team, phase, walk, metres_off, building=",10"):
    trial = Wire.of(team, phase, f"logfile0{walk}", offline=True)
    assert trial.get("nextdata?offline").status_code == 200
    lines = (f"{time}.0,{near_truth(time, metres_off, walk)}{building}\n" for time in range(21))
    assert trial.post("".join(lines)).status_code == 201
    return trial


@pytest.fixture
def phase():
    return make_phase(preset="ipin2016", takes="offline-trials")


def test_a_try_is_one_trial_on_each_logfile_and_is_scored_when_the_last_ends(phase):
    team = make_team(phase)
    run(team, phase, 1, 4)
    run(team, phase, 1, 1)
    assert (scores(phase), Submission.objects.count()) == ({}, 0)
    assert {name: each.left for name, each in phase_tries(team, phase).items()} == {
        "logfile01": 1,
        "logfile02": 3,
    }
    assert (
        "once each other logfile" in signed_in(member_of(team)).get("/competitions/walks/final/trials/").text
    )
    run(team, phase, 2, 2)
    assert scores(phase) == {"A": 4}
    run(team, phase, 2, 3)
    assert scores(phase) == {"A": 3}
    assert [each.logfiles for each in Submission.objects.all()] == [["logfile01", "logfile02"]] * 2


def test_a_position_without_its_building_pays_the_penalty(phase):
    team = make_team(phase)
    for walk in (1, 2):
        run(team, phase, walk, 2, building="")
    assert scores(phase) == {"A": 52}
    assert "name no building" in Submission.objects.get().warnings[0]


def test_after_a_reset_only_that_trial_is_run_again(phase):
    team = make_team(phase)
    run(team, phase, 1, 1)
    spoiled = run(team, phase, 2, 9)
    reset_trial(Trial.objects.get(name=spoiled.name), None, "Our fault.")
    assert scores(phase) == {}
    assert {name: each.used for name, each in phase_tries(team, phase).items()} == {
        "logfile01": 1,
        "logfile02": 0,
    }
    run(team, phase, 2, 2)
    assert scores(phase) == {"A": 2}


def test_a_try_with_no_position_on_one_logfile_is_spent_and_has_no_score(phase):
    team = make_team(phase)
    run(team, phase, 1, 1)
    silent = Wire.of(team, phase, "logfile02")
    assert silent.get("state").text.endswith(",0;0;0;0")
    silent.get("nextdata?offline")
    silent.post("\n")
    assert scores(phase) == {}
    submission = Submission.objects.get()
    assert [each.used for each in phase_tries(team, phase).values()] == [1, 1]
    receipt = signed_in(member_of(team)).get(f"/submissions/{submission.pk}/").text
    assert (submission.status, "o position was given for logfile02" in receipt) == ("scored", True)


def test_testing_trials_are_submitted_together_too():
    phase = make_phase(preset="ipin2016", kind="validation")
    team = make_team(phase)
    run(team, phase, 1, 9).get("reload")
    for walk in (1, 2):
        run(team, phase, walk, 2)
    assert (scores(phase), Submission.objects.count()) == ({"A": pytest.approx(2, abs=0.001)}, 1)


UWB = """slug = "walks"
title = "Simulated UWB"
rules = "ipin2023"
format = "other"
coordinates = "local"
statistic = "mean"

[numbers]
floor_penalty = 0

[recordings]
separator = ","
comment = "#"
time_column = 2
time_unit = "ms"

[[phases]]
slug = "final"
kind = "final"
results = "live"
takes = "online-trials"
opens = 2020-01-01T00:00:00Z
"""


def test_a_uwb_recording_in_local_metres_runs_as_an_online_trial(clock):
    """The tag moves along x at 1 m/s, and passes the origin at 3 s."""
    truth = b"time,x,y\n1.2,-1.8,0\n3.0,0,0\n4.0,1,0\n6.0,3,0\n"
    files = {"competition.toml": UWB.encode(), "evaluation/tag.csv": ranges(), "evaluation/GT_tag.csv": truth}
    competition = import_bundle([incoming(*each) for each in files.items()], make_user())
    run_jobs()
    publish(competition, None)
    phase, received = competition.phases.get(), []
    team = make_team(phase)

    def through_the_site(request):
        clock.shift(0.5)
        reply = Client().get(request.url.raw_path.decode())
        return httpx.Response(reply.status_code, content=reply.getvalue())

    def locate(time, lines):
        received.extend(lines.splitlines())
        yaw = 273.5
        return time - 3, 0, yaw

    name = Wire.of(team, phase, competition.logfiles.get().name).name
    with evaal.Trial(
        f"http://testserver/evaalapi/{name}", transport=httpx.MockTransport(through_the_site)
    ) as trial:
        assert not trial.run(locate).timed_out
    assert received == ranges().splitlines()[1:]
    # The first landmark takes the first estimate, 0.3 m ahead, and not the unset position, 1.8 m off.
    assert scores(phase) == {"A": pytest.approx(0.3 / 4, abs=0.006)}
    submission = Submission.objects.get()
    (track,) = estimates_of(submission).values()
    assert (submission.warnings, track.has_floors, 0 in track.x) == ([], False, True)

    page = signed_in(member_of(team)).get("/competitions/walks/final/trials/").text
    assert "<code>x,y</code>, in local metres" in page
    address = f"/organize/walks/logfiles/{competition.logfiles.get().pk}/initial-position/"
    saved = signed_in(organizer_of(phase)).post(address, {"x": 0, "y": 0, "understood": "on"}, follow=True)
    assert "<td>0.0;0.0</td>" in saved.text

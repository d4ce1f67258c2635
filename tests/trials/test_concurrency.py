"""Real threads, each on a database connection of its own."""

from collections import Counter
from functools import partial

import pytest

from posiboard.submissions.models import Submission
from posiboard.trials.models import Trial
from tests.support.entering import at_once
from tests.support.site import make_team
from tests.support.trials import Wire, trial_phase, validation_phase
from tests.support.walks import logfile_text

pytestmark = pytest.mark.django_db(transaction=True)


def test_concurrent_calls_serve_every_line_once():
    phase = validation_phase()
    name = Wire.of(make_team(phase), phase).name

    def drain():
        trial, lines = Wire(name), []
        while (reply := trial.get("nextdata?horizon=0.25&position=1,2,3")).status_code == 200:
            lines += reply.text.splitlines()
        assert reply.status_code == 405
        return lines

    shares = at_once([drain] * 6)
    expected = [line for line in logfile_text(1).decode().splitlines() if line.startswith("ACCE")]
    assert sum(map(bool, shares)) > 1
    assert Counter(line for share in shares for line in share) == Counter(expected)
    times = [float(line.split(",")[0]) for line in Wire(name).lines("estimates")[1:]]
    assert times == [step / 4 for step in range(82)]
    assert Submission.objects.count() == 1


def test_a_retry_that_races_its_call_gets_the_same_lines():
    phase = validation_phase()
    name = Wire.of(make_team(phase), phase).name
    replies = at_once([partial(Wire(name).lines, "nextdata?label=a") for _ in range(6)])
    assert replies == [replies[0]] * 6
    assert Wire(name).get("state").text.startswith("0.500,")


def test_of_concurrent_requests_one_makes_the_trial_one_downloads_it_and_one_posts():
    phase = trial_phase("offline-trials")
    team, other = make_team(phase), make_team(phase, "B")
    trials = at_once([lambda: Wire.of(type(team).objects.get(pk=team.pk), phase)] * 4)
    assert Trial.objects.count() == 1
    codes = at_once([lambda trial=trial: trial.get("nextdata?offline").status_code for trial in trials])
    assert sorted(codes) == [200, 405, 405, 405]

    name = Wire.of(other, phase).name
    Wire(name).get("nextdata?offline")
    codes = at_once([lambda: Wire(name).post("1.0,1,2,3").status_code] * 4)
    assert sorted(codes) == [201, 405, 405, 405]
    assert (team.submissions.count(), other.submissions.count(), len(Wire(name).lines("estimates"))) == (
        1,
        1,
        3,
    )

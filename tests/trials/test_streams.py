from datetime import timedelta

import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.utils import timezone

from posiboard.competitions.services import setup
from posiboard.core.queue import sweep
from posiboard.datasets.services.logfiles import approve_tags, remove_logfile
from posiboard.datasets.services.publishing import publish
from posiboard.trials import streams
from posiboard.trials.models import Stream
from posiboard.trials.services import streaming
from tests.support.site import add_logfiles, make_team, run_jobs
from tests.support.trials import Wire, trial_phase, validation_phase

pytestmark = pytest.mark.django_db

LANDMARK = b"POSI;3.000;1;45.1234561;7.6543212;1;10"


def with_logfile(phase, lines):
    role = "evaluation" if phase.has_hidden_truth else "validation"
    add_logfiles(phase.competition, role, {"logfile03.txt": b"\r\n".join([b"% Made up.", LANDMARK, *lines])})
    publish(phase.competition, None)
    return phase.competition.logfiles.get(name="logfile03")


@pytest.fixture
def shuffled(monkeypatch):
    """Lines out of order, many at one time, in segments of a few lines."""
    monkeypatch.setattr(streams, "SEGMENT_BYTES", 200)
    times = np.random.default_rng(1).integers(1, 60, 400) / 4
    return [(time, b"GYRO;%.3f;%d.5;0.1;0.2;0.3;3" % (time, place)) for place, time in enumerate(times)]


def in_order(lines, start=0, end=np.inf):
    return b"".join(
        line + b"\n" for time, line in sorted(lines, key=lambda each: each[0]) if start <= time < end
    )


def test_any_window_holds_just_its_lines_in_time_order(shuffled):
    stream = streaming.prepared_stream(with_logfile(validation_phase(), [line for _, line in shuffled]))
    assert len(stream.segments) > 50
    for start in np.arange(0, 16, 0.125):
        for horizon in (0, 0.125, 0.25, 3, np.inf):
            lines = streams.lines_between(stream.pk, start, start + horizon)
            assert b"".join(lines) == in_order(shuffled, start, start + horizon)
            assert lines.size == len(b"".join(lines))


def test_a_long_reply_is_streamed_with_its_length(shuffled):
    phase = trial_phase("offline-trials")
    with_logfile(phase, [line for _, line in shuffled])
    reply = Wire.of(make_team(phase), phase, "logfile03").get("nextdata?offline")
    assert reply.streaming
    assert (reply.getvalue(), int(reply["Content-Length"])) == (in_order(shuffled), len(in_order(shuffled)))


def test_bytes_that_are_no_text_pass_untouched():
    phase, line = trial_phase(), b"WIFI;1.000;2.000;caf\xe9; \xff;00:11:22:33:44:55;2412;-60"
    with_logfile(phase, [line])
    trial = Wire.of(make_team(phase), phase, "logfile03")
    assert trial.get("nextdata").content == line + b"\n"
    assert trial.get("log").content.isascii()


def test_the_sweep_prepares_the_streams_of_scoring_trials_once():
    trial_phase()
    validation_phase(slug="other")
    for _ in range(2):
        sweep()
        run_jobs()
    assert [bool(stream.key) for stream in Stream.objects.all()] == [True, True]


def test_preparing_a_stream_costs_the_first_call_no_slack(clock, monkeypatch):
    sort = streaming.in_time_order
    monkeypatch.setattr(streaming, "in_time_order", lambda file: clock.shift(60) or sort(file))
    phase = trial_phase()
    setup.change_phase(phase, None, closes=timezone.now() + timedelta(seconds=5))
    trial = Wire.of(make_team(phase), phase)
    assert trial.get("nextdata").status_code == 200
    assert phase.has_closed()
    assert trial.get("state").text.startswith("0.500,16.500,")


def test_a_tag_is_streamed_only_in_trials_that_start_after_its_approval(clock):
    phase, known, unknown = trial_phase(), b"GYRO;1.000;2.5;0.1;0.2;0.3;3", b"UWBR;2.000;17;4.5"
    with_logfile(phase, [known, unknown])
    early, late = (Wire.of(make_team(phase, name), phase, "logfile03") for name in "AB")
    assert early.get("nextdata?horizon=9&label=a").content == known + b"\n"
    approve_tags(phase.competition, None, ["UWBR"])
    run_jobs()
    clock.shift(9)
    assert early.get("nextdata?label=a").content == known + b"\n"
    assert late.get("nextdata?horizon=9").content == known + b"\n" + unknown + b"\n"


def test_a_stream_goes_with_its_logfile(django_capture_on_commit_callbacks):
    logfile = trial_phase().competition.logfiles.get(name="logfile01")
    key = streaming.prepared_stream(logfile).key
    assert default_storage.exists(key)
    with django_capture_on_commit_callbacks(execute=True):
        remove_logfile(logfile, None)
    assert not default_storage.exists(key)

"""The protocol as a client meets it over HTTP."""

import logging
import lzma

import pytest

from posiboard.trials import log
from posiboard.trials.models import Trial
from posiboard.trials.services.organizing import set_initial_position, set_timing
from tests.support.site import make_team
from tests.support.trials import Wire, trial_phase, validation_phase
from tests.support.walks import logfile_text

pytestmark = pytest.mark.django_db

SENSOR_LINES = [line for line in logfile_text(1).decode().splitlines() if line.startswith("ACCE")]


@pytest.fixture
def phase(clock):
    return validation_phase()


@pytest.fixture
def team(phase):
    return make_team(phase)


@pytest.fixture
def online(team, phase):
    return Wire.of(team, phase)


@pytest.fixture
def offline(team, phase):
    return Wire.of(team, phase, offline=True)


def test_the_defaults_take_nothing_from_the_truth(online, offline):
    assert online.get("state").text == "0.000,-1.000,3.000,15.000,0.000,0.000,0.000,0;0;0"
    assert offline.get("state").text == "0.000,-2.000,0.000,3600.000,0.000,0.000,0.000,0;0;0"


def test_new_terms_reach_a_trial_until_it_starts(online, phase):
    set_timing(phase.competition, None, slowdown=2, online_slack=45)
    logfile = phase.competition.logfiles.get(name="logfile01")
    set_initial_position(logfile, None, longitude=-0.00001, latitude=49.461387505, floor=-1)
    assert online.get("state").text == "0.000,-1.000,2.000,45.000,0.000,0.000,0.000,-0.00001;49.461387505;-1"
    online.get("nextdata")
    set_timing(phase.competition, None, slowdown=1, online_slack=1)
    assert online.get("state").text.startswith("0.500,46.000,2.000,45.000,")
    assert online.get("reload").text.startswith("0.000,-1.000,1.000,1.000,")


def test_replies_are_csv_and_never_cached(online):
    for command in ("reload", "nextdata", "state", "estimates"):
        reply = online.get(command)
        assert (reply.status_code, reply["Content-Type"]) == (200, "text/csv")
        assert "no-store" in reply["Cache-Control"]
        assert not reply.cookies


def test_data_lines_come_verbatim_and_a_horizon_may_hold_none(online):
    assert online.get("nextdata?horizon=0.6").text == f"{SENSOR_LINES[0]}\n{SENSOR_LINES[1]}\n"
    reply = online.get("nextdata?horizon=0.4")
    assert (reply.status_code, reply.text) == (200, "")
    assert (
        online.get("nextdata?label=7").text == online.get("nextdata?label=7").text == f"{SENSOR_LINES[2]}\n"
    )


@pytest.mark.parametrize("make", [validation_phase, trial_phase, lambda: trial_phase("offline-trials")])
def test_no_trial_streams_a_landmark_or_a_comment(clock, make):
    phase = make()
    trial = Wire.of(make_team(phase), phase)
    lines = trial.lines("nextdata?offline") if phase.takes == "offline-trials" else trial.walk(clock)[0]
    assert b"POSI" in logfile_text(1)
    assert lines == SENSOR_LINES
    assert "POSI" not in trial.get("log").text


def test_estimates_have_a_header_the_initial_position_and_no_last_newline(online, clock):
    assert online.get("estimates").status_code == 405
    online.get("nextdata")
    clock.shift(2)
    online.get("nextdata?position=1;2;1.0&horizon=10")
    served_at = online.get("state").text.split(",")[4]
    assert online.get("estimates").text == (
        f"pts,c,h,s,pos\n0.000,0.000,0.000,15.000,0;0;0\n0.500,{served_at},10.000,14.500,1;2;1.0"
    )


@pytest.mark.parametrize(
    "call", ["state?x", "nextdata?pos=1", "reload?xzcompr", "log?keeplog", "estimates?a=1"]
)
def test_an_unknown_key_is_refused(online, call):
    assert online.get(call).status_code == 422
    assert not Trial.objects.get().started


def test_an_unknown_trial_or_command_is_not_found(online):
    assert [online.get(command).status_code for command in ("start", "state/", "")] == [404] * 3
    stranger = Wire("0" * 32)
    assert {
        stranger.get(each).status_code for each in ("state", "nextdata", "reload", "log", "estimates")
    } == {404}
    assert stranger.post("").status_code == 404


def test_a_doubled_slash_is_forgiven(online):
    assert online.client.get(f"/evaalapi//{online.name}//state").status_code == 200


@pytest.mark.parametrize("method", ["HEAD", "POST", "OPTIONS"])
def test_only_get_moves_a_trial(online, method):
    assert online.client.generic(method, f"/evaalapi/{online.name}/nextdata").status_code == 405
    assert not Trial.objects.get().started


@pytest.mark.parametrize(
    ("content_type", "code"),
    [
        ("text/csv; charset=us-ascii", 201),
        ("Text/CSV;charset=US-ASCII", 201),
        ("text/csv", 400),
        ("text/csv; charset=utf-8", 400),
        ("application/x-www-form-urlencoded", 400),
    ],
)
def test_a_post_needs_its_content_type_and_no_csrf_token(offline, content_type, code):
    offline.get("nextdata?offline=false")
    assert offline.post("1.0,1,2,3\r\n", content_type).status_code == code


def test_a_post_may_be_larger_than_a_form_but_has_a_limit(offline, settings):
    offline.get("nextdata?offline")
    body = "1.0,11.111180724249,49.461387505780,0\n" * 80_000
    assert len(body) > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
    limit, settings.TRIAL_POST_LIMIT = settings.TRIAL_POST_LIMIT, 1_000_000
    assert offline.post(body).status_code == 413
    settings.TRIAL_POST_LIMIT = limit
    assert offline.post(body).status_code == 201


def test_a_reload_drops_the_estimates_and_the_log(online):
    first = online.get("nextdata").text
    online.get("nextdata?position=1,2,3")
    assert online.get("reload").text.startswith("0.000,-1.000,")
    assert [online.get(command).status_code for command in ("estimates", "log")] == [405, 405]
    assert online.get("nextdata").text == first
    assert len(online.lines("estimates")) == 2


def test_a_reload_can_keep_the_log(online):
    online.get("nextdata?label=before")
    online.get("reload?keeplog")
    assert online.get("estimates").status_code == 405
    online.get("nextdata?label=after")
    assert [line.split()[-1] for line in online.lines("log")[::2]] == [
        "nextdata?label=before",
        "reload?keeplog",
        "nextdata?label=after",
    ]


def test_a_scoring_trial_can_be_reloaded_until_its_first_nextdata(clock):
    phase = trial_phase()
    trial = Wire.of(make_team(phase), phase)
    assert [trial.get(each).status_code for each in ("reload", "reload", "nextdata", "reload")] == [
        200,
        200,
        200,
        422,
    ]
    assert trial.get("state").text.startswith("0.500,")


def test_the_log_has_a_line_for_each_request_and_reply_and_not_the_name(online):
    online.get("state")
    assert online.get("log").status_code == 405
    for call in ("nextdata?horizon=15", "nextdata?position=Zürich%0A1", "nextdata?horizon=x", "state"):
        online.get(call)
    reply = online.get("log")
    lines = reply.content.decode("ascii").splitlines()
    assert reply["Content-Type"] == "text/plain"
    assert [line.split()[1:3] for line in lines[1::2]] == [
        ["-->", code] for code in ("200", "200", "422", "200")
    ]
    assert lines[0].endswith("<-- GET nextdata?horizon=15")
    assert SENSOR_LINES[0] in lines[1]
    assert lines[1].endswith("...")
    assert online.name not in reply.text
    packed = online.get("log?xzcompr")
    assert (packed["Content-Type"], lzma.decompress(packed.content)) == ("application/x-xz", reply.content)


def test_a_trial_outlasts_a_full_log(online, clock, monkeypatch):
    monkeypatch.setattr(log, "MOST_BYTES", 1000)
    assert online.walk(clock)[0] == SENSOR_LINES
    assert len(online.get("log").text) < 1500
    assert online.lines("log")[-1].startswith("The log is full")
    assert len(online.lines("estimates")) == 43


def test_a_fault_of_storage_changes_nothing_and_names_no_trial(online, settings, tmp_path, caplog):
    real = settings.STORAGES
    settings.STORAGES = {**real, "default": {**real["default"], "OPTIONS": {"location": tmp_path}}}
    with caplog.at_level(logging.WARNING, "posiboard"):
        assert online.get("nextdata").status_code == 503
    assert "storage failed" in caplog.text
    assert not any(
        online.name in each.getMessage() for each in caplog.records if each.name != "django.request"
    )
    assert not Trial.objects.get().started
    settings.STORAGES = real
    assert online.lines("nextdata") == SENSOR_LINES[:1]


def test_a_call_in_a_running_trial_takes_three_statements(online, django_assert_num_queries):
    online.get("nextdata")
    savepoint_and_release = 2
    with django_assert_num_queries(3 + savepoint_and_release):
        online.get("nextdata?position=1,2,3")

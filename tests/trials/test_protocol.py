"""Each rule of the protocol, on the state machine alone and a clock that the test sets."""

import math
from dataclasses import replace

import pytest

from posiboard.trials import protocol
from posiboard.trials.protocol import Run, Status, Terms

START = 1_800_000_000.0
INITIAL = "11.111;49.461;0"


class Machine:
    """Over a logfile from 0.027 s to 10 s."""

    def __init__(self, slowdown=3, slack=15, reloadable=False):
        self.run = Run(Terms(slowdown, slack, INITIAL, reloadable), first=0.027, last=10.0)
        self.now, self.estimates = START, []

    def take(self, outcome):
        self.run = Run.from_json(outcome.run.to_json())
        self.estimates += outcome.recorded
        return outcome

    def next(self, after=0.0, **query):
        self.now += after
        return self.take(protocol.next_data(self.run, {key: str(query[key]) for key in query}, self.now))

    def post(self, body, after=0.0, is_ascii_csv=True):
        self.now += after
        return self.take(protocol.post_estimates(self.run, body, self.now, is_ascii_csv=is_ascii_csv))

    def state(self, after=0.0):
        self.now += after
        return self.take(protocol.state(self.run, self.now)).text


def running(**terms):
    machine = Machine(**terms)
    machine.next()
    return machine


def downloaded():
    machine = Machine(slowdown=0, slack=100)
    machine.next(offline="")
    return machine


def test_the_state_before_the_start_tells_online_from_offline():
    assert Machine().state() == f"0.000,-1.000,3.000,15.000,0.000,0.000,0.000,{INITIAL}"
    assert Machine(0, 100).state() == f"0.000,-2.000,0.000,100.000,0.000,0.000,0.000,{INITIAL}"


def test_the_first_call_starts_at_the_first_line_and_records_the_initial_position():
    machine = Machine()
    assert machine.next(position="1,2,3").window == (0.027, 0.527)
    assert machine.estimates == [f"0.027,0.000,0.000,15.000,{INITIAL}"]
    assert machine.state(0.25) == f"0.527,16.250,3.000,15.000,1800000000.000,0.500,0.027,{INITIAL}"


def test_a_position_is_recorded_at_the_clock_before_it_advances():
    machine = running()
    assert machine.next(2, position="1,2,0", horizon=1).window == (0.527, 1.527)
    assert machine.estimates[1] == "0.527,1800000002.000,1.000,14.500,1,2,0"
    assert machine.state() == "1.527,17.500,3.000,15.000,1800000002.000,1.000,0.527,1,2,0"


def test_a_horizon_is_not_carried_over():
    machine = Machine()
    machine.next(horizon=2)
    assert machine.next(2).window == (2.027, 2.527)


def test_a_horizon_of_zero_tells_the_first_timestamp_and_no_position_is_taken_there():
    machine = Machine()
    assert machine.next(horizon=0).window == (0.027, 0.027)
    assert machine.state().startswith("0.027,")
    machine.next(position="1,2,3")
    assert len(machine.estimates) == 1


def test_the_clock_does_not_drift():
    machine = Machine(reloadable=True)
    ends = [machine.next(horizon=0.1).window[1] for _ in range(90)]
    assert ends == [(27 + 100 * step) / 1000 for step in range(1, 91)]


def test_an_online_trial_refuses_the_offline_flag_even_when_over():
    machine = Machine()
    assert machine.next(offline="").code == 422
    assert machine.run.status == Status.WAITING
    machine.next()
    machine.next(100)
    assert machine.next(offline="").code == 422


def test_a_scoring_trial_ignores_a_call_that_is_faster_than_real_time():
    machine = running()
    before = machine.run
    assert machine.next(0.25, position="1,2,3").code == 423
    assert (machine.run, len(machine.estimates)) == (before, 1)
    assert machine.next(0.25).code == 200


@pytest.mark.parametrize("terms", [{"reloadable": True}, {"slowdown": 2}])
def test_other_trials_go_at_any_speed(terms):
    assert running(**terms).next().code == 200


def test_slack_is_spent_and_won_back_but_never_above_s():
    machine, slack = running(), []
    for wait in (11.5, 0.5, 0.5, 0.5):
        machine.next(wait)
        slack.append(machine.run.slack)
    assert slack == [5, 6, 7, 8]
    machine.next(0.5, horizon=8)
    machine.next(8)
    assert machine.run.slack == 15


def test_no_slack_at_all_is_not_yet_a_timeout():
    assert running().next(16.5).code == 200


def test_a_timeout_drops_the_late_position_and_keeps_the_negative_slack():
    machine = running()
    reply = machine.next(18, position="1,2,3", horizon="soon")
    line = f"-1.000,-1.500,3.000,15.000,1800000000.000,0.500,0.027,{INITIAL}"
    assert (reply.code, reply.text, machine.run.status) == (405, line, Status.TIMED_OUT)
    assert (machine.next(5).code, machine.state(5), len(machine.estimates)) == (405, line, 1)


def test_asking_for_the_state_notices_no_timeout():
    machine = running()
    assert machine.state(20).startswith("0.527,-3.500,")
    assert machine.run.status == Status.RUNNING


@pytest.mark.parametrize(("wait", "slack"), [(10, "15.000"), (50, "-5.000")])
def test_the_call_after_the_last_line_finishes_and_is_recorded_even_if_late(wait, slack):
    machine = Machine()
    machine.next(horizon=10)
    reply = machine.next(wait, position="1,2,3")
    assert (reply.code, reply.text) == (405, "-1.000,0.000,3.000,15.000,1800000000.000,10.000,10.027,1,2,3")
    assert machine.estimates[1] == f"10.027,{START + wait:.3f},0.500,{slack},1,2,3"
    assert machine.run.status == Status.FINISHED


def test_a_line_at_the_very_end_of_a_horizon_is_still_to_come():
    machine = Machine(reloadable=True)
    machine.next(horizon=9.973)
    assert machine.next().window == (10.0, 10.5)
    assert machine.next().code == 405


@pytest.mark.parametrize("horizon", [0.5, 20])
def test_the_same_label_gets_the_same_data_and_changes_nothing(horizon):
    machine = running(reloadable=True)
    first = machine.next(label="a", horizon=horizon)
    again = machine.next(3, label="a", position="1,2,3", horizon="never read")
    assert (again.code, again.window, again.run, again.recorded) == (200, first.window, first.run, ())


def test_only_the_label_of_the_previous_served_call_repeats():
    machine = running(reloadable=True)
    windows = [machine.next(**query).window for query in ({"label": "a"}, {}, {}, {"label": "a"})]
    assert len(set(windows)) == 4


def test_a_retry_can_be_too_fast_and_too_late():
    machine = Machine()
    machine.next(label="a")
    assert [machine.next(wait, label="a").code for wait in (0, 1, 20)] == [423, 200, 405]


@pytest.mark.parametrize("horizon", ["", "soon", "nan", "-0.1", "inf", "1e999"])
def test_a_bad_horizon_stores_nothing_and_starts_nothing(horizon):
    for machine in (Machine(), running()):
        before = machine.run
        reply = machine.next(5, horizon=horizon, position="1,2,3")
        assert (reply.code, reply.run, reply.recorded) == (422, before, ())


def test_a_horizon_has_no_limit():
    machine = Machine(reloadable=True)
    assert machine.next(horizon="1e308").window[1] > 10
    assert "inf" not in machine.state()
    assert machine.next().code == 405


@pytest.mark.parametrize(
    ("sent", "echoed"),
    [
        ("0.1,0.2,0.3", "0.1,0.2,0.3"),
        ("1;2;1.0", "1;2;1.0"),
        (" by  the\tlift ", "by the lift"),
        ("1,2,3\r\n9.000,0,0,0,4,5,6", "1,2,3 9.000,0,0,0,4,5,6"),
        ("1\u20282", "1 2"),
        ("1,2\0,3", "1,2\\x00,3"),
        ("7" * 1000, "7" * 250 + "..."),
    ],
)
def test_any_position_is_echoed_on_one_line(sent, echoed):
    machine = running()
    machine.next(1, position=sent)
    assert machine.estimates[1].split(",", 4)[4] == machine.state().split(",", 7)[7] == echoed


@pytest.mark.parametrize("position", ["", " \n"])
def test_an_empty_position_is_ignored(position):
    machine = running()
    assert machine.next(1, position=position).code == 200
    assert len(machine.estimates) == 1


def test_a_trial_full_of_estimates_takes_no_more_but_goes_on():
    machine = running()
    machine.run = replace(machine.run, estimates=protocol.MOST_ESTIMATES + 1)
    assert machine.next(1, position="1,2,3").code == 429
    assert machine.next().code == 200


def test_an_offline_trial_hands_out_everything_at_once():
    machine = Machine(0, 100)
    assert machine.next(offline="").window == (0.027, math.inf)
    assert machine.estimates == [f"0.027,0.000,0.000,100.000,{INITIAL}"]
    assert machine.state(30) == f"0.027,70.000,0.000,100.000,1800000000.000,-2.000,0.000,{INITIAL}"


@pytest.mark.parametrize("query", [{}, {"offline": "", "position": ""}, {"offline": "", "horizon": 1}])
def test_an_offline_trial_needs_its_flag_and_nothing_else(query):
    for machine in (Machine(0, 100), downloaded()):
        before = machine.run
        assert (machine.next(**query).code, machine.run) == (422, before)


@pytest.mark.parametrize(("wait", "status"), [(40, Status.FINISHED), (140, Status.TIMED_OUT)])
def test_a_second_download_ends_the_trial(wait, status):
    machine = downloaded()
    reply = machine.next(wait, offline="")
    line = f"-1.000,{100 - wait}.000,0.000,100.000,1800000000.000,-2.000,0.027,{INITIAL}"
    assert (reply.code, reply.text, machine.run.status) == (405, line, status)
    assert machine.next(5, offline="").text == line


@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
def test_posted_estimates_are_stored_with_their_arrival_and_finish_the_trial(end):
    machine = downloaded()
    assert machine.post(end.join([b"0.0,1,2,3", b"1.5,4;5;6", b"1.5,x", b""]), after=40).code == 201
    assert machine.estimates[1:] == [
        "0.000,1800000040.000,-1.000,60.000,1,2,3",
        "1.500,1800000040.000,-1.000,60.000,4;5;6",
        "1.500,1800000040.000,-1.000,60.000,x",
    ]
    assert machine.state(9) == "-1.000,60.000,0.000,100.000,1800000000.000,-2.000,1.500,x"
    assert machine.post(b"2.0,1,2,3").code == 405


@pytest.mark.parametrize(
    "bad", [b"2,1,2,3", b"0.5,1,2,3", b"-2.0,1,2,3", b"2.0,1, 2,3", b"2.0,", b"", b"pts,pos", b"1.e999,1,2,3"]
)
def test_a_bad_line_is_rejected_and_the_rest_are_kept(bad):
    machine = downloaded()
    reply = machine.post(b"1.0,1,2,3\n" + bad + b"\n3.0,4,5,6\nbad again")
    assert (reply.code, machine.run.status, len(machine.estimates)) == (409, Status.FINISHED, 3)
    assert "accepted: 2. Rejected: 2. The first is line 2" in reply.text


def test_estimates_are_posted_only_to_a_running_offline_trial_in_time():
    assert running().post(b"1.0,1,2,3").code == 422
    early = Machine(0, 100)
    assert (early.post(b"1.0,1,2,3").code, early.post(b"").text) == (405, early.state())
    assert downloaded().post(b"1.0,1,2,3", after=100).code == 201
    late = downloaded()
    reply = late.post(b"1.0,1,2,3", after=101, is_ascii_csv=False)
    assert (reply.code, reply.text[:14], reply.recorded) == (405, "-1.000,-1.000,", ())
    assert late.run.status == Status.TIMED_OUT


def test_a_body_that_is_refused_whole_leaves_the_trial_running():
    machine = downloaded()
    assert machine.post(b"1.0,1,2,3", is_ascii_csv=False).code == 400
    assert machine.post("1.0,1°,2°,3".encode()).code == 400
    assert machine.post(b"1.0,1\n" * (protocol.MOST_ESTIMATES + 1)).code == 413
    assert machine.post(b"1.0,1,2,3").code == 201


def test_only_a_testing_trial_is_reloaded_once_it_has_started():
    fresh = Machine().state()
    assert protocol.reload(Machine().run, START).text == fresh
    assert protocol.reload(running(reloadable=True).run, START).text == fresh
    assert protocol.reload(running().run, START).code == 422


def test_a_trial_is_abandoned_only_after_a_grace():
    for run, due in ((running().run, 16.5), (downloaded().run, 100)):
        assert protocol.abandon(run, START + due + protocol.GRACE) == run
        assert protocol.abandon(run, START + due + protocol.GRACE + 1).status == Status.TIMED_OUT


def test_an_endless_horizon_does_not_keep_a_trial_running_for_ever():
    machine = Machine()
    machine.next(horizon=1e9)
    assert protocol.abandon(machine.run, START + 3600).status == Status.FINISHED

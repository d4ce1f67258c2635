"""The Python client and the kNN example, against the site."""

import time

import httpx
import pytest
from click.testing import CliRunner
from django.test import Client

from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.cli.main import main
from posiboard.competitions.services import setup
from posiboard.submissions.models import Submission
from posiboard_baselines.compare import landmarks_in
from posiboard_baselines.live import run_trial
from posiboard_baselines.loading import load_task
from posiboard_baselines.run import run_baseline
from posiboard_baselines.simulator.bundle import simulate_bundle
from posiboard_baselines.simulator.scenario import Scenario
from posiboard_scoring.errors import InputError
from posiboard_scoring.evaal import Position, Trial
from posiboard_scoring.rules import IPIN2023
from posiboard_scoring.scoring.evaluation import evaluate
from tests.support.site import make_team, run_jobs
from tests.support.trials import Wire, trial_phase
from tests.support.walks import logfile_text, position

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def sleeping_moves_the_clock(clock, monkeypatch):
    monkeypatch.setattr(time, "sleep", clock.shift)


def client_of(wire, loses=lambda request: False, **options):
    def handle(request):
        content_type = request.headers.get("Content-Type", "")
        reply = Client().generic(request.method, request.url.raw_path.decode(), request.content, content_type)
        if loses(request):
            raise httpx.ReadError("The reply was lost.")
        return httpx.Response(reply.status_code, headers=reply.headers.items(), content=reply.getvalue())

    return Trial(f"http://testserver/evaalapi/{wire.name}/", transport=httpx.MockTransport(handle), **options)


def score():
    run_jobs()
    return Submission.objects.get().evaluations.get().score


def test_it_keeps_the_pace_of_a_scoring_trial_and_misses_no_line_when_replies_are_lost():
    phase, received, calls = trial_phase(), [], iter(range(10_000))

    def locate(at, lines):
        received.extend(lines.splitlines())
        latitude, longitude = position(1, at, north=2)
        return Position(longitude, latitude, 1)

    with client_of(Wire.of(make_team(phase), phase), loses=lambda _: next(calls) % 3 == 0) as trial:
        state = trial.run(locate)
    assert received == [line for line in logfile_text(1).splitlines() if line.startswith(b"ACCE")]
    assert (state.clock, state.timed_out, score()) == (-1, False, pytest.approx(2, abs=0.001))


def test_it_tells_of_a_timeout_and_of_a_refusal(clock):
    phase = trial_phase()
    with client_of(Wire.of(make_team(phase), phase)) as trial:
        assert trial.run(lambda *_: clock.shift(20)).timed_out
        with pytest.raises(InputError, match="422: This is a scoring trial"):
            trial.reload()


def test_it_does_not_end_an_offline_trial_by_asking_twice():
    phase = trial_phase("offline-trials")
    with client_of(Wire.of(make_team(phase), phase), loses=lambda request: request.url.query) as trial:
        with pytest.raises(InputError, match="did not answer"):
            trial.download()
        assert trial.state().time_left == 3600


@pytest.mark.parametrize("takes", ["online-trials", "offline-trials"])
def test_the_knn_runs_through_a_trial_about_as_well_as_on_files(tmp_path, takes):
    scenario = Scenario(
        buildings=1,
        floors=1,
        training_walks=4,
        evaluation_walks=1,
        walk_seconds=60,
        inertial_rate=0,
        blackout_seconds=0,
        evaluation_landmarks=12,
        rules="ipin2023",
    )
    folder = simulate_bundle(tmp_path / "bundle", scenario).folder
    with bundle_at(folder) as files:
        phase = import_bundle(files, None, publish=True).phases.get()
    setup.change_phase(phase, None, takes=takes)
    with client_of(Wire.of(make_team(phase), phase)) as trial:
        assert not run_trial(trial, "knn", load_task(folder / "training", None)).timed_out
    on_files = run_baseline("knn", folder / "training", folder / "evaluation")
    (errors,) = evaluate(on_files, landmarks_in(folder / "evaluation"), IPIN2023).values()
    # Live, it cannot move towards the next scan.
    assert score() < errors.score(IPIN2023) + 4


def test_the_command_asks_for_a_whole_address(tmp_path):
    result = CliRunner().invoke(main, ["trial", "0123abcd", "--train", str(tmp_path)])
    assert (result.exit_code, "whole address" in result.output) == (1, True)

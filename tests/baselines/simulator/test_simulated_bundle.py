import io
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.cli.main import main
from posiboard.competitions.models import Competition
from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from posiboard_baselines.simulator.estimates import noisy_estimates
from posiboard_baselines.simulator.scenario import IPIN2016_SIZE
from posiboard_scoring.errors import InputError
from posiboard_scoring.logfile.publishing import publish
from posiboard_scoring.logfile.reader import read_logfile
from posiboard_scoring.rules import IPIN2016
from posiboard_scoring.scoring.evaluation import PointErrors, evaluate
from posiboard_scoring.submission.writing import format_submission

SMALL = Scenario(buildings=1, floors=2, training_walks=2, evaluation_walks=1, walk_seconds=30)


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*.*")}


def test_every_logfile_reads_whole_with_the_landmarks_that_were_returned(simulated, logfiles):
    assert len(logfiles) == 25
    for name, logfile in logfiles.items():
        assert logfile.damaged_lines == 0
        assert {"ACCE", "GYRO", "MAGN", "AHRS", "PRES", "WIFI", "CELL", "POSI"} <= set(logfile.counts)
        assert (logfile.span.start, logfile.span.end) == (0, 180)
        for column, values in simulated.landmarks[name].columns().items():
            assert logfile.landmarks.columns()[column] == pytest.approx(values, abs=1e-9)


def test_a_published_logfile_still_says_that_it_is_simulated(simulated):
    published = io.BytesIO()
    with (simulated.folder / "evaluation/logfile01.txt").open("rb") as source:
        assert publish(source, published, name="logfile01.txt").held_back == {}
    assert read_logfile(published.getvalue()).phone.startswith("Simulated Phone")


@pytest.mark.django_db
@pytest.mark.parametrize("rules", ["ipin2016", "ipin2023"])
def test_the_site_imports_a_bundle_as_a_simulated_competition(tmp_path, rules):
    simulate_bundle(tmp_path / "bundle", replace(SMALL, validation_walks=1, rules=rules, slug="trial"))
    with bundle_at(tmp_path / "bundle") as files:
        import_bundle(files, None)
    competition = Competition.objects.get(slug="trial")
    assert "simulated" in competition.title
    assert competition.preset == rules
    assert {phase.slug for phase in competition.phases.all()} == {"validation", "final"}


def test_the_seed_alone_decides_the_files(tmp_path):
    first, again, other = (
        files_in(simulate_bundle(tmp_path / name, replace(SMALL, seed=seed)).folder)
        for name, seed in (("first", 1), ("again", 1), ("other", 2))
    )
    assert first == again
    assert first["evaluation/logfile01.txt"] != other["evaluation/logfile01.txt"]


def test_more_walks_and_fewer_sensors_leave_the_rest_of_a_walk_as_it_was(tmp_path):
    full = simulate_bundle(tmp_path / "full", SMALL)
    light = simulate_bundle(tmp_path / "light", replace(SMALL, training_walks=5, inertial_rate=0))
    lines = files_in(full.folder)["evaluation/logfile01.txt"].splitlines()
    kept = [line for line in lines if not line.startswith((b"ACCE", b"GYRO", b"MAGN", b"AHRS"))]
    assert files_in(light.folder)["evaluation/logfile01.txt"].splitlines() == kept


def test_the_size_of_ipin_2016_is_met_exactly(tmp_path):
    simulated = simulate_bundle(tmp_path, replace(IPIN2016_SIZE, training_walks=0, inertial_rate=0))
    assert len(simulated.paths) == 9
    assert sum(map(len, simulated.landmarks.values())) == 578
    assert sum(path.time[-1] for path in simulated.paths.values()) == pytest.approx(8600, abs=1)


@pytest.mark.parametrize(("buildings", "floors"), [(1, 1), (2, 12), (7, 2)])
def test_the_shortest_walks_have_all_their_landmarks_on_any_site(tmp_path, buildings, floors):
    scenario = Scenario(5, buildings, floors, 10, 0, 30, 20, inertial_rate=10, evaluation_landmarks=300)
    simulated = simulate_bundle(tmp_path, scenario)
    assert {len(set(marks.time)) for marks in simulated.landmarks_of("evaluation").values()} == {10}


def test_noisy_estimates_pass_the_format_check_and_err_as_much_as_asked(simulated, tmp_path):
    for mean_error in (2, 8):
        estimates = noisy_estimates(simulated.paths, seed=1, mean_error=mean_error)
        errors = PointErrors.pool(evaluate(estimates, simulated.landmarks, IPIN2016).values())
        assert errors.mean_distance == pytest.approx(mean_error, rel=0.15)
    assert 75 < errors.floor_hit_rate < 97

    estimates = noisy_estimates(simulated.paths_of("evaluation"), seed=2)
    assert np.diff(estimates["logfile01"].time) == pytest.approx(0.5)
    (tmp_path / "team.csv").write_bytes(format_submission(estimates))
    arguments = ["check", str(tmp_path / "team.csv"), "--logfiles", str(simulated.folder / "evaluation")]
    assert CliRunner().invoke(main, arguments).exit_code == 0


def test_a_scenario_names_every_number_that_is_out_of_range():
    with pytest.raises(InputError) as refusal:
        Scenario(floors=0, walk_seconds=float("nan"))
    assert refusal.value.messages == [
        "floors must be from 1 to 12, not 0",
        "walk seconds must be from 20 to 10800, not nan",
    ]


def simulate(folder, *options):
    return CliRunner().invoke(main, ["simulate", str(folder), *options])


def test_the_command_writes_what_its_options_say(tmp_path):
    options = "--buildings 1 --floors 1 --training-walks 1 --evaluation-walks 1 --walk-seconds 45"
    result = simulate(tmp_path / "new/bundle", *options.split())
    assert "1 for evaluation with 3 landmarks" in result.stdout
    assert set(files_in(tmp_path / "new/bundle")) == {
        "competition.toml",
        "training/training01.txt",
        "evaluation/logfile01.txt",
        "maps/building10_floor0.png",
        "maps/simulated.cal",
    }


@pytest.mark.parametrize("target", [".", "notes.txt"])
def test_the_command_overwrites_nothing(tmp_path, target):
    (tmp_path / "notes.txt").write_text("mine")
    result = simulate(tmp_path / target)
    assert result.exit_code == 1
    assert "new or an empty folder" in result.stderr
    assert files_in(tmp_path) == {"notes.txt": b"mine"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--buildings 21", "buildings must be from 1 to 20"),
        ("--seed -1", "seed must be from 0"),
        ("--inertial-rate 5", "at least 10"),
        ("--training-walks 2000 --walk-seconds 3600", "the limit is 200"),
        ("--training-walks 2000 --inertial-rate 200", "the limit is 50"),
        ("--evaluation-landmarks 3", "from 12 to 540"),
        ("--slug ../up", "lower-case letters"),
    ],
)
def test_the_command_refuses_a_scenario_before_it_writes_anything(tmp_path, options, cause):
    result = simulate(tmp_path / "bundle", *options.split())
    assert result.exit_code == 1
    assert cause in result.stderr
    assert not (tmp_path / "bundle").exists()

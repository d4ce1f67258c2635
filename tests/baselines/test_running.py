"""From folders to a submission: loading, the registry, the command and the comparison."""

import re
import shutil
import subprocess
import sys
from dataclasses import replace
from importlib import import_module

import numpy as np
import pytest
from click.testing import CliRunner

from posiboard.cli.main import main
from posiboard_baselines import compare
from posiboard_baselines.loading import load_task
from posiboard_baselines.registry import METHODS
from posiboard_baselines.run import run_baseline
from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from posiboard_scoring.errors import InputError
from posiboard_scoring.reading.truth import format_truth_csv
from posiboard_scoring.submission.writing import format_submission

SMALL = Scenario(
    buildings=1, floors=2, training_walks=4, evaluation_walks=2, walk_seconds=60, inertial_rate=0
)


@pytest.fixture
def simulated(tmp_path):
    return simulate_bundle(tmp_path / "bundle", SMALL)


@pytest.fixture
def folders(simulated):
    return simulated.folder / "training", simulated.folder / "evaluation"


def strip_landmarks(path):
    path.write_bytes(re.sub(rb"(?m)^POSI.*\n?", b"", path.read_bytes()))


def knn(folders, **options):
    return format_submission(run_baseline("knn", *folders, **options))


def baseline(folders, out, *arguments):
    train, logfiles = map(str, folders)
    return CliRunner().invoke(
        main, ["baseline", "--train", train, "--logfiles", logfiles, "--out", str(out), *arguments]
    )


def test_every_listed_method_exists():
    assert len(METHODS) == 9
    assert all(callable(import_module(method.module).localise) for method in METHODS.values())


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("posiboard_baselines.registry", "numpy"),
        ("posiboard.cli.baseline", "numpy"),
        ("posiboard_baselines.methods.knn", "sklearn"),
        ("posiboard_baselines.run, posiboard_baselines.methods.knn", "scipy"),
    ],
)
def test_heavy_libraries_are_loaded_only_where_they_are_used(module, heavy):
    code = f"import sys, {module}; sys.exit({heavy!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_the_landmarks_of_the_logfiles_are_withheld(folders):
    with pytest.raises(KeyError, match="withheld"):
        load_task(*folders).logfiles[0]["POSI"]
    with_landmarks = knn(folders)
    for path in folders[1].iterdir():
        strip_landmarks(path)
    assert knn(folders) == with_landmarks


def test_logfiles_to_localise_are_left_out_of_a_training_folder_that_holds_them(simulated, folders):
    assert knn((simulated.folder, folders[1])) == knn(folders)


@pytest.mark.parametrize("moved", [4, 2])
def test_training_landmarks_may_be_in_files_beside_the_logfiles(moved, simulated, folders):
    expected = run_baseline("knn", *folders)["logfile01"]
    for path in sorted(folders[0].iterdir())[:moved]:
        strip_landmarks(path)
        truth = replace(simulated.landmarks[path.stem], building=None)
        path.with_name(f"GT_{path.stem}.csv").write_bytes(format_truth_csv(truth))
    track = run_baseline("knn", *folders)["logfile01"]
    np.testing.assert_allclose(track.latitude, expected.latitude, rtol=0, atol=1e-7)
    assert set(track.building) == ({0} if moved == 4 else {10})


def test_logfiles_that_do_not_fit_in_memory_together_give_the_same(folders, monkeypatch):
    expected = knn(folders)
    monkeypatch.setattr("posiboard_baselines.loading.KEPT_BYTES", 1)
    assert knn(folders) == expected


def test_estimates_keep_the_pace_asked_for_over_the_whole_logfile(folders):
    time = run_baseline("random", *folders, pace=0.3)["logfile01"].time
    np.testing.assert_allclose(np.diff(time), 0.3)
    assert (time[0], time[-1]) == (0, 60)


def test_training_without_landmarks_is_refused(folders):
    for path in folders[0].iterdir():
        strip_landmarks(path)
    with pytest.raises(InputError, match="No training logfile has landmarks"):
        knn(folders)


def test_two_logfiles_of_one_name_are_refused(folders):
    (folders[1] / "more").mkdir()
    shutil.copy(folders[1] / "logfile01.txt", folders[1] / "more")
    with pytest.raises(InputError, match="2 logfiles are named logfile01"):
        knn(folders)


def test_one_wild_timestamp_changes_nothing(folders):
    expected = knn(folders)
    with (folders[1] / "logfile01.txt").open("a") as file:
        file.write("\nPRES;1700000000.000;1.000;955.0000;3\n")
    assert knn(folders) == expected


def test_a_logfile_of_days_is_refused_before_it_fills_the_memory(folders):
    with (folders[1] / "logfile01.txt").open("a") as file:
        file.writelines(f"\nPRES;{time}.000;1.000;955.0000;3" for time in range(90, 172_801, 30))
    with pytest.raises(InputError, match=r"logfile01\.txt: Its timestamps span 48 hours"):
        knn(folders)


def test_an_unknown_method_is_refused_with_the_known_ones(folders):
    with pytest.raises(InputError, match="no baseline named 'best'; choose from random, knn"):
        run_baseline("best", *folders)


def test_the_command_writes_a_submission_and_shows_progress_on_standard_error(folders, tmp_path):
    result = baseline(folders, tmp_path / "try.csv", "random", "--seed", "5")
    assert result.exit_code == 0
    assert (tmp_path / "try.csv").read_bytes() == format_submission(run_baseline("random", *folders, seed=5))
    assert "Localising" in result.stderr
    assert result.stdout.startswith("Wrote 242 estimates for 2 logfiles")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["nearest"], "'nearest' is not one of"),
        (["knn", "--pace", "0.01"], "pace must be between"),
        (["knn", "--logfiles", "{empty}"], "There are no logfiles"),
        (["fhws", "--maps", "{empty}"], "There are no floor maps"),
        (["fhws"], "needs an accelerometer"),
        (["knn", "--out", "{empty}/missing/try.csv"], "There is no folder"),
    ],
)
def test_the_command_names_what_is_wrong_and_keeps_an_earlier_file(arguments, cause, folders, tmp_path):
    out, empty = tmp_path / "try.csv", tmp_path / "empty"
    out.write_text("earlier")
    empty.mkdir()
    result = baseline(folders, out, *(each.format(empty=empty) for each in arguments))
    assert result.exit_code != 0
    assert cause in result.stderr
    assert out.read_text() == "earlier"


def test_the_comparison_leaves_each_walks_route_out_of_its_training(simulated, folders):
    shutil.rmtree(folders[1])
    folders[1].mkdir()
    for route, path in enumerate(sorted(folders[0].iterdir())):
        (folders[1] / f"TrainingTrial{route}_repetition02.txt").write_bytes(b"% Again\n" + path.read_bytes())
        path.rename(path.with_name(f"TrainingTrial{route}_repetition01.txt"))
    result = CliRunner().invoke(
        compare.main, ["knn", "--museum", str(simulated.folder), "--no-simulated", "--no-causal"]
    )
    heading, _, row = result.stdout.splitlines()
    assert heading == "| Method | Museum, m | floor, % | CPU, s | Route left out, m | floor, % |"
    seen, unseen = map(float, re.findall(r"\*\*([\d.]+)\*\*", row))
    assert seen < unseen / 2

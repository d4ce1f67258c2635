import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from posiboard_baselines.compare import Setting, measure
from posiboard_baselines.run import run_baseline
from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from posiboard_baselines.three_step.filters import Windows, end_to_end
from posiboard_baselines.three_step.perceptrons import Perceptrons
from posiboard_baselines.three_step.trees import Fixes
from posiboard_scoring.errors import InputError
from posiboard_scoring.logfile.reader import read_logfile
from posiboard_scoring.rules import IPIN2015, IPIN2016
from posiboard_scoring.scoring.evaluation import PointErrors, evaluate

SCENARIO = Scenario(
    buildings=1, floors=2, training_walks=5, evaluation_walks=3, walk_seconds=240, inertial_rate=0
)


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return simulate_bundle(tmp_path_factory.mktemp("walks"), replace(SCENARIO, blackout_seconds=120))


def run(folder, method="three-step", **options):
    return run_baseline(method, folder / "training", folder / "evaluation", **options)


def errors_of(estimates, truth):
    return PointErrors.pool(evaluate(estimates, truth, IPIN2016).values())


def without(tags, simulated, folder):
    shutil.copytree(simulated.folder, folder, dirs_exist_ok=True)
    for path in folder.glob("evaluation/*"):
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(line for line in lines if not line.startswith(tags)))
    return folder


def fixes(east, level=0, heard=7):
    east, level, heard = np.broadcast_arrays(east, level, heard)
    return Fixes(np.column_stack([east, 0.0 * east]), np.eye(3)[level], heard)


def test_the_average_filter_weighs_by_age_and_by_transmitters_heard():
    windows = Windows(np.arange(3.0), fixes([0, 6, 12], heard=[7, 1, 1]), before=2, after=0)
    assert windows.average(windows.by_age)[-1, 0] == pytest.approx((0 * 1 + 6 * 2 + 12 * 3) / 6)
    assert windows.filtered()[0][-1, 0] == pytest.approx((0 * 7 + 6 * 2 + 12 * 3) / 12)


def test_the_mode_filter_outvotes_a_stray_floor_unless_it_heard_far_more():
    windows = Windows(np.arange(4.0), fixes(0, level=[1, 1, 1, 2], heard=[2, 2, 2, 7]), before=3, after=0)
    assert windows.mode(windows.by_age)[-1] == 1
    assert windows.filtered()[1][-1] == 2


def test_no_filter_reaches_across_a_gap_or_into_another_walk():
    time = end_to_end(np.array([0, 1, 13, 14, 0, 1.0]), np.array([0, 0, 0, 0, 1, 1]))
    apart = fixes([0, 0, 50, 50, 90, 90], level=[0, 0, 1, 1, 2, 2])
    xy, level = Windows(time, apart, before=9, after=9).filtered()
    assert xy == pytest.approx(apart.xy)
    assert level.tolist() == apart.level.tolist()


def test_the_perceptrons_learn_to_make_up_for_the_lag_of_the_filters_wherever_the_walk_is():
    time, rng = np.arange(1200.0), np.random.default_rng(0)
    true = fixes(20 * np.sin(time / 15), level=(time // 10 % 3).astype(int))
    perceptrons = Perceptrons(Windows(time, true, before=5, after=0), true.xy, true.level, rng)

    elsewhere = fixes(500 + 20 * np.cos(time / 18), level=(time // 12 % 2).astype(int))
    windows = Windows(time, elsewhere, before=5, after=0)
    (filtered, mode), (combined, chosen) = windows.filtered(), perceptrons.combine(windows)
    assert np.abs(combined - elsewhere.xy).mean() < 0.5 * np.abs(filtered - elsewhere.xy).mean()
    assert np.mean(chosen == elsewhere.level) > 0.99 > np.mean(mode == elsewhere.level)


def test_it_localises_by_wifi_through_a_gap_of_two_minutes_and_repeats_itself(simulated):
    stages = []
    estimates = run(simulated.folder, progress=lambda stage, done, total: stages.append(stage))
    truth = simulated.landmarks_of("evaluation")
    assert np.median(errors_of(estimates, truth).error) < 4
    assert estimates["logfile03"].time.tolist() == np.arange(0, 240.5, 0.5).tolist()
    assert np.isfinite(estimates["logfile03"].latitude).all()
    assert "Growing trees" in stages
    assert run(simulated.folder)["logfile01"].latitude.tolist() == estimates["logfile01"].latitude.tolist()


def test_it_localises_by_cells_where_there_is_no_wifi(simulated, tmp_path):
    folder, truth = without("WIFI", simulated, tmp_path), simulated.landmarks_of("evaluation")
    assert errors_of(run(folder), truth).mean < 0.6 * errors_of(run(folder, "random"), truth).mean


def test_it_names_the_sensor_that_it_cannot_do_without(simulated, tmp_path):
    with pytest.raises(InputError, match=r"logfile01: .*WIFI"):
        run(without(("WIFI", "CELL"), simulated, tmp_path))


@pytest.mark.parametrize("training_walks", [1, 2])
def test_one_or_two_short_training_walks_are_enough_to_run(tmp_path, training_walks):
    simulate_bundle(tmp_path, replace(SCENARIO, training_walks=training_walks, walk_seconds=20))
    assert all(np.isfinite(track.latitude).all() for track in run(tmp_path).values())


def test_it_reaches_its_score_on_the_museum(museum):
    truth = {path.stem: read_logfile(path).landmarks for path in (museum / "evaluation").iterdir()}
    assert errors_of(run(museum), truth).score(IPIN2016) <= 6.5


@pytest.mark.slow
def test_on_uji_it_is_within_a_fifth_of_knn(reference_data, tmp_path):
    with zipfile.ZipFile(reference_data / "uji.zip") as archive:
        archive.extractall(tmp_path)
    knn, own = (
        measure(method, Setting("UJI", tmp_path, IPIN2015)).errors for method in ("knn", "three-step")
    )
    assert own.score(IPIN2015) < 1.2 * knn.score(IPIN2015)

import pytest

from posiboard_baselines.compare import landmarks_in
from posiboard_baselines.loading import load_task
from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle


@pytest.fixture(scope="session")
def museum_task(museum):
    return load_task(museum / "training", museum / "evaluation")


@pytest.fixture(scope="session")
def museum_truth(museum):
    return landmarks_in(museum / "evaluation")


@pytest.fixture(scope="session")
def two_buildings(tmp_path_factory):
    scenario = Scenario(seed=3, buildings=2, floors=2, training_walks=8, evaluation_walks=3, inertial_rate=25)
    return simulate_bundle(tmp_path_factory.mktemp("two-buildings"), scenario)


@pytest.fixture(scope="session")
def two_buildings_task(two_buildings):
    return load_task(two_buildings.folder / "training", two_buildings.folder / "evaluation")

import pytest

from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from posiboard_scoring.logfile.reader import read_logfile


@pytest.fixture(scope="module")
def simulated(tmp_path_factory):
    return simulate_bundle(tmp_path_factory.mktemp("simulated"), Scenario(validation_walks=1))


@pytest.fixture(scope="module")
def logfiles(simulated):
    return {
        name: read_logfile(simulated.folder / role / f"{name}.txt") for name, role in simulated.roles.items()
    }

import pytest

from tests.support.site import make_phase, make_team, submit


@pytest.fixture
def phase(db):
    """A live final, with A a metre ahead of B."""
    phase = make_phase()
    submit(make_team(phase, "B"), phase, 2.345678)
    submit(make_team(phase, "A"), phase, 1.234567)
    return phase

import pytest

from tests.support.desk import Desk
from tests.support.site import make_phase


@pytest.fixture
def desk(db):
    """At a published competition with a sealed final that is open."""
    return Desk(make_phase(results="sealed"))


@pytest.fixture
def draft(db):
    """At the same competition, before it is published."""
    return Desk(make_phase(results="sealed", published=False))

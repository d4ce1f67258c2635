import pytest
from django.utils import timezone


@pytest.fixture
def clock(time_machine):
    """Stands still, until `clock.shift(seconds)`."""
    time_machine.move_to(timezone.now().replace(microsecond=0), tick=False)
    return time_machine

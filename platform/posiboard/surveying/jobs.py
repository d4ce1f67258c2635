from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job
from posiboard.core.refusals import UnavailableError
from posiboard.datasets.models import Logfile
from posiboard.surveying import reading
from posiboard.surveying.models import Walk
from posiboard.surveying.services.readings import mark_failed, save_reading
from posiboard_scoring.errors import InputError


@job("read walk", Lane.BULK)
def read_walk(attempt: Attempt, walk_id: int) -> None:
    walk = Walk.objects.filter(pk=walk_id, status=Logfile.Status.PROCESSING).first()
    if walk is None:
        return
    try:
        found = reading.read_walk(walk)
    except UnavailableError:
        raise
    except InputError as error:
        mark_failed(walk_id, error.messages)
    else:
        with attempt.finishing():
            save_reading(walk_id, found)


@read_walk.on_give_up
def _give_up(walk_id: int) -> None:
    mark_failed(walk_id, ["The worker failed on this file three times."])

"""The job queue. A job is a row, committed with the change that calls for it, and finished exactly once."""

import logging
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import InterfaceError, OperationalError, close_old_connections, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.module_loading import autodiscover_modules

from posiboard.core import broker
from posiboard.core.models import Job, Lane
from posiboard.core.refusals import UnavailableError

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
RETRY_DELAY = timedelta(seconds=3)
#: In a long outage, the delay grows to this.
LONGEST_DELAY = timedelta(seconds=30)
ATTEMPTS = 3
#: For this long, an outage of storage, mail or the database does not count against a job.
PATIENCE = timedelta(days=1)
_DATABASE_OUTAGES = (OperationalError, InterfaceError)
_OUTAGES = (UnavailableError, *_DATABASE_OUTAGES)


class LeaseLostError(LookupError):
    """The job has passed to another attempt, so this one must change nothing."""


@dataclass(frozen=True)
class Attempt:
    job: Job

    @property
    def _row(self) -> QuerySet[Job]:
        return Job.objects.filter(pk=self.job.pk, token=self.job.token)

    def renew(self) -> None:
        self._row.update(due=timezone.now() + LEASE)

    @contextmanager
    def finishing(self) -> Iterator[None]:
        """The transaction for a job's results. It commits for one attempt only."""
        _drop_old_connection()
        with transaction.atomic():
            if not self._row.delete()[0]:
                raise LeaseLostError
            yield

    def run(self) -> None:
        try:
            _kinds()[self.job.kind].work(self, **self.job.arguments)
            self._row.delete()
        except LeaseLostError:
            logger.warning("%s has passed to another worker", self.job)
        except Exception as error:
            log_failure(self.job, error)
            age = timezone.now() - self.job.created
            excused = isinstance(error, _OUTAGES) and age < PATIENCE
            delay = min(max(RETRY_DELAY, age / 10), LONGEST_DELAY) if excused else RETRY_DELAY
            self._release(type(error).__name__, delay=delay, excused=excused)

    def hand_back(self) -> None:
        """Let another worker start it again, at no cost to its attempts."""
        self._release("its worker was shut down", delay=timedelta(), excused=True)

    def _release(self, error: str, *, delay: timedelta, excused: bool) -> None:
        """Waits out an outage of the database. Left to the sweep, that would count as an attempt."""
        while True:
            _drop_old_connection()
            try:
                return _release(self._row.select_for_update(), error, delay=delay, excused=excused)
            except _DATABASE_OUTAGES:
                time.sleep(1)


def _drop_old_connection() -> None:
    """The database may have been restarted since a long job took its connection."""
    if not connection.in_atomic_block:
        close_old_connections()


def log_failure(what: object, error: Exception) -> None:
    """An outage takes one line. No other message is given, as it may quote a landmark."""
    if isinstance(error, _OUTAGES):
        logger.warning("%s met an outage: %s", what, str(error).partition("\n")[0])
    else:
        logger.error("%s failed", what, exc_info=error)


@dataclass
class JobKind:
    name: str
    lane: Lane
    work: Callable[..., None]
    give_up: Callable[..., None] | None = None

    def on_give_up(self, handler: Callable[..., None]) -> Callable[..., None]:
        """Name what to do, with the job's arguments, in the transaction that marks it as failed."""
        self.give_up = handler
        return handler

    def enqueue(self, **arguments: Any) -> None:
        self.enqueue_all([arguments])

    def enqueue_all(self, all_arguments: Iterable[dict[str, Any]], lane: Lane | None = None) -> None:
        chosen = lane or self.lane
        Job.objects.bulk_create(Job(kind=self.name, lane=chosen, arguments=each) for each in all_arguments)
        if settings.BROKER_URL:
            transaction.on_commit(lambda: broker.wake(chosen))


_registered: dict[str, JobKind] = {}
_recurring: list[Callable[[], None]] = []


def job(name: str, lane: Lane) -> Callable[[Callable[..., None]], JobKind]:
    """Define a job, in an app's `jobs` module. It takes its `Attempt`, then JSON keyword arguments."""

    def register(work: Callable[..., None]) -> JobKind:
        _registered[name] = JobKind(name, lane, work)
        return _registered[name]

    return register


def on_sweep(chore: Callable[[], None]) -> Callable[[], None]:
    """Have every worker run a quick chore every few seconds. Define it in an app's `jobs` module."""
    _recurring.append(chore)
    return chore


@cache
def _kinds() -> dict[str, JobKind]:
    autodiscover_modules("jobs")
    return _registered


def waiting(lane: str) -> QuerySet[Job]:
    return Job.objects.filter(status=Job.Status.QUEUED, lane=lane, due__lte=timezone.now())


def claim(lane: str, worker: str = "") -> Attempt | None:
    while candidate := waiting(lane).order_by("due", "pk").first():
        unclaimed = waiting(lane).filter(pk=candidate.pk, attempts=candidate.attempts)
        candidate.token, candidate.attempts = uuid4(), candidate.attempts + 1
        lease = {"token": candidate.token, "attempts": candidate.attempts, "due": timezone.now() + LEASE}
        if unclaimed.update(status=Job.Status.RUNNING, worker=worker, **lease):
            return Attempt(candidate)
    return None


def sweep() -> None:
    """Take back the jobs of workers that have died, and do the recurring chores."""
    _kinds()
    _take_back(Job.objects.filter(due__lt=timezone.now()))
    for chore in _recurring:
        try:
            chore()
        except Exception as error:
            log_failure(chore.__name__, error)


def clear_failed() -> None:
    Job.objects.filter(status=Job.Status.FAILED).delete()


def take_back_from(worker: str) -> None:
    """Call this for a worker that is known to be dead."""
    _take_back(Job.objects.filter(worker=worker))


def _take_back(jobs: QuerySet[Job]) -> None:
    running = jobs.filter(status=Job.Status.RUNNING)
    for pk in running.values_list("pk", flat=True):
        # A locked row is being finished, however late.
        _release(running.filter(pk=pk).select_for_update(skip_locked=True), "its worker stopped")


@transaction.atomic
def _release(
    row: QuerySet[Job], error: str, *, delay: timedelta = timedelta(), excused: bool = False
) -> None:
    held = row.first()
    if held is None:
        return
    held.attempts -= excused
    held.status = Job.Status.QUEUED if held.attempts < ATTEMPTS else Job.Status.FAILED
    held.token, held.due, held.error = None, timezone.now() + delay, error
    held.save()
    if held.status == Job.Status.FAILED:
        _give_up(held)


def _give_up(failed: Job) -> None:
    logger.error("%s has failed %s times, and is given up", failed, ATTEMPTS)
    kind = _kinds().get(failed.kind)
    try:
        if kind and kind.give_up:
            with transaction.atomic():
                kind.give_up(**failed.arguments)
    except _OUTAGES:
        raise
    except Exception as error:
        # Or the job would stay as it is, and stop every sweep from reaching the jobs behind it.
        log_failure(f"giving up {failed}", error)

"""The job queue. A job is a row, committed with the change that calls for it, and finished exactly once."""

import logging
import traceback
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
ATTEMPTS = 3
#: For this long, an outage of storage or the database does not count against a job.
PATIENCE = timedelta(days=1)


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
            # The message is left out, as it may quote a landmark.
            frames = "".join(traceback.format_tb(error.__traceback__))
            logger.error("%s failed with %s\n%s", self.job, type(error).__name__, frames)
            outage = isinstance(error, UnavailableError | OperationalError | InterfaceError)
            excused = outage and timezone.now() - self.job.created < PATIENCE
            _release(self._row, type(error).__name__, delay=RETRY_DELAY, excused=excused)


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


def waiting(lane: str, at_least: timedelta = timedelta()) -> QuerySet[Job]:
    return Job.objects.filter(status=Job.Status.QUEUED, lane=lane, due__lte=timezone.now() - at_least)


def claim(lane: str) -> Attempt | None:
    while candidate := waiting(lane).order_by("due").first():
        unclaimed = waiting(lane).filter(pk=candidate.pk, attempts=candidate.attempts)
        candidate.token, candidate.attempts = uuid4(), candidate.attempts + 1
        lease = {"token": candidate.token, "attempts": candidate.attempts, "due": timezone.now() + LEASE}
        if unclaimed.update(status=Job.Status.RUNNING, **lease):
            return Attempt(candidate)
    return None


def sweep() -> None:
    """Take back the jobs of workers that have died, and do the recurring chores."""
    _kinds()
    expired = Job.objects.filter(status=Job.Status.RUNNING, due__lt=timezone.now())
    for pk in expired.values_list("pk", flat=True):
        _release(expired.filter(pk=pk), "its worker stopped")
    for chore in _recurring:
        chore()


def _release(
    row: QuerySet[Job], error: str, *, delay: timedelta = timedelta(), excused: bool = False
) -> None:
    if not connection.in_atomic_block:
        close_old_connections()
    with transaction.atomic():
        held = row.select_for_update().first()
        if held is None:
            return
        held.attempts -= excused
        held.status = Job.Status.QUEUED if held.attempts < ATTEMPTS else Job.Status.FAILED
        held.token, held.due, held.error = None, timezone.now() + delay, error
        held.save()
        kind = _kinds().get(held.kind)
        if held.status == Job.Status.FAILED and kind and kind.give_up:
            kind.give_up(**held.arguments)

"""One worker process: a solo Celery worker for one lane, with threads that keep watch on the job table."""

import logging
import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.db import close_old_connections
from django.utils import timezone

from posiboard.core import broker, queue
from posiboard.core.models import Heartbeat

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 2.0
#: On the embedded site no message can come from the web process, so the table is polled.
POLL_SECONDS = 0.025
#: A broker that has not woken an idle worker in this time, with jobs waiting, is not delivering.
BROKER_GRACE_SECONDS = 10
#: When told to stop, a worker gives its job this long before it hands it back.
FINISH_SECONDS = 4


class Worker:
    def __init__(self, lane: str, name: str) -> None:
        """The process that takes the place of a dead one has the same `name`."""
        self.lane = lane
        self.name = name
        self._busy = threading.Lock()
        self._attempt: queue.Attempt | None = None
        self._stopping = threading.Event()
        self._exit_status = 0
        self._has_taken_over = False
        self._unanswered_since: float | None = None
        self._broker_silent = False
        self._last_beat = self._beating_since = time.monotonic()

    def run(self) -> None:
        """Until SIGTERM, on which the process ends."""
        signal.signal(signal.SIGTERM, lambda *_: self._stopping.set())
        stopper = threading.Thread(target=self._stop_when_told)
        stopper.start()
        try:
            self._consume()
        except Exception:
            # With its message, as no job's exception comes this far.
            traceback.print_exc()
        finally:
            self._exit_status = 1
            self._stopping.set()
            stopper.join()

    def _consume(self) -> None:
        def drain() -> None:
            self._unanswered_since, self._broker_silent = None, False
            _survive(self._drain)

        app = broker.celery_app()
        app.task(drain, name=broker.DRAIN_TASK)
        # Unlike `app.Worker`, this leaves the signals and the log alone.
        controller = app.WorkController(
            hostname=self.name,
            pool_cls="solo",
            concurrency=1,
            queues=[broker.queue_of(self.lane)],
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        self._repeat(self._show_life, SWEEP_SECONDS)
        self._repeat(self._renew_lease, SWEEP_SECONDS)
        self._repeat(self._sweep, SWEEP_SECONDS)
        self._repeat(self._look_for_work, SWEEP_SECONDS if settings.BROKER_URL else POLL_SECONDS)
        controller.start()

    def _drain(self) -> None:
        if not self._busy.acquire(blocking=False):
            return
        try:
            self._take_over()
            while not self._stopping.is_set() and (attempt := queue.claim(self.lane, self.name)):
                self._attempt = attempt
                attempt.run()
        finally:
            self._attempt = None
            self._busy.release()

    def _take_over(self) -> None:
        """The job of the process before this one need not wait for its lease to end."""
        if not self._has_taken_over:
            queue.take_back_from(self.name)
            self._has_taken_over = True

    def _look_for_work(self) -> None:
        if self._busy.locked() or (self._has_taken_over and not queue.waiting(self.lane).exists()):
            self._unanswered_since = None
            if self._broker_silent:
                broker.wake(self.lane)
            return
        since = self._unanswered_since = self._unanswered_since or time.monotonic()
        broker.wake(self.lane)
        if not self._broker_silent and time.monotonic() - since > BROKER_GRACE_SECONDS:
            logger.warning("the broker is not delivering, so %s reads the job table unaided", self.name)
            self._broker_silent = True
        if self._broker_silent or not self._has_taken_over:
            self._drain()

    def _renew_lease(self) -> None:
        if attempt := self._attempt:
            attempt.renew()

    def _show_life(self) -> None:
        news = {"lane": self.lane, "seen": timezone.now(), "broker_silent": self._broker_silent}
        if not Heartbeat.objects.filter(worker=self.name).update(**news) and not self._stopping.is_set():
            Heartbeat.objects.filter(seen__lt=timezone.now() - timedelta(hours=1)).delete()
            Heartbeat.objects.create(worker=self.name, **news)
        if self._is_out_of_touch():
            self._beating_since = time.monotonic()
        self._last_beat = time.monotonic()

    def _is_out_of_touch(self) -> bool:
        return time.monotonic() - self._last_beat > queue.LEASE.total_seconds() / 2

    def _sweep(self) -> None:
        # Leases also run out while the database is down, so their holders first get time to renew them.
        if not self._is_out_of_touch() and time.monotonic() - self._beating_since > 4 * SWEEP_SECONDS:
            queue.sweep()

    def _stop_when_told(self) -> None:
        self._stopping.wait()
        if not self._busy.acquire(timeout=FINISH_SECONDS) and (attempt := self._attempt):
            _survive(attempt.hand_back)
        _survive(Heartbeat.objects.filter(worker=self.name).delete)
        # Celery's own shutdown would wait for a silent broker, and no message is worth keeping.
        os._exit(self._exit_status)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        def loop() -> None:
            while not self._stopping.wait(seconds if _survive(chore) else SWEEP_SECONDS):
                pass

        threading.Thread(target=loop, daemon=True).start()


def _survive(chore: Callable[[], object]) -> bool:
    """Whether it went well. Either way, the thread's connection goes back to the pool."""
    try:
        chore()
    except Exception as error:
        queue.log_failure(chore.__name__, error)
        return False
    finally:
        close_old_connections()
    return True

"""One worker process: a solo Celery worker for one lane, with a thread that keeps watch on the job table."""

import logging
import os
import socket
import threading
import time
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
#: A job that has waited this long beside an idle worker shows that the broker is not delivering.
BROKER_GRACE = timedelta(seconds=10)


class Worker:
    def __init__(self, lane: str) -> None:
        self.lane = lane
        self.name = f"{lane}-{os.getpid()}@{socket.gethostname()}"
        self._busy = threading.Lock()
        self._attempt: queue.Attempt | None = None

    def run(self) -> None:
        app = broker.celery_app()

        def drain() -> None:
            self._drain()

        app.task(drain, name=broker.DRAIN_TASK)
        self._repeat(self._show_life, SWEEP_SECONDS)
        self._repeat(queue.sweep, SWEEP_SECONDS)
        self._repeat(self._look_for_work, SWEEP_SECONDS if settings.BROKER_URL else POLL_SECONDS)
        app.Worker(
            hostname=self.name,
            pool_cls="solo",
            concurrency=1,
            queues=[broker.queue_of(self.lane)],
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def _drain(self) -> None:
        if not self._busy.acquire(blocking=False):
            return
        try:
            while attempt := queue.claim(self.lane):
                self._attempt = attempt
                attempt.run()
        finally:
            self._attempt = None
            self._busy.release()
            close_old_connections()

    def _look_for_work(self) -> None:
        if self._busy.locked() or not queue.waiting(self.lane).exists():
            return
        broker.wake(self.lane)
        if queue.waiting(self.lane, at_least=BROKER_GRACE).exists():
            time.sleep(SWEEP_SECONDS)
            self._drain()

    def _show_life(self) -> None:
        if attempt := self._attempt:
            attempt.renew()
        now = timezone.now()
        if not Heartbeat.objects.filter(worker=self.name).update(seen=now):
            Heartbeat.objects.filter(seen__lt=now - timedelta(hours=1)).delete()
            Heartbeat.objects.create(worker=self.name, lane=self.lane, seen=now)

    def _repeat(self, chore: Callable[[], None], seconds: float) -> None:
        def loop() -> None:
            while True:
                try:
                    chore()
                except Exception as error:
                    logger.warning("%s failed with %s", chore.__name__, type(error).__name__)
                    time.sleep(SWEEP_SECONDS)
                close_old_connections()
                time.sleep(seconds)

        threading.Thread(target=loop, daemon=True).start()

"""The child processes of `serve` and `worker`: restarted when they die, and never outliving their parent."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from collections.abc import Callable
from typing import Any, Self

from posiboard.cli.site import load_site

logger = logging.getLogger(__name__)

_GRACE_SECONDS = 8
#: The pauses before a worker is started again, as it keeps dying soon after its start.
_PAUSES = (0, 1, 2, 4, 8, 15)
_SOON_SECONDS = 15


def keep_children_small() -> None:
    """Under the interpreter lock, numeric thread pools and a heap for each thread only cost memory."""
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    # The buffers of an upload then go back to the system, where glibc would keep them.
    os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", "262144")
    os.environ.setdefault("PYTHONNODEBUGRANGES", "1")
    # The same for jemalloc, which Granian brings.
    os.environ.setdefault("_RJEM_MALLOC_CONF", "narenas:1,tcache_max:4096,dirty_decay_ms:200")


def exit_with_parent() -> None:
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_worker(name: str, lanes: list[str], without_broker: bool) -> None:
    # Ctrl+C reaches every process of the group, and only the parent should act on it.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    if without_broker:
        os.environ["POSIBOARD_BROKER_URL"] = ""
    from django.conf import settings

    from posiboard.celery import app
    from posiboard.core import worker

    # A site that sends no mail needs no process for it.
    busy = [lane for lane in lanes if lane != "mail" or settings.SENDS_MAIL]
    sys.exit(worker.run(app, name, sorted(set(lanes)), len(busy or lanes)))


def load_web_application() -> Callable[..., Any]:
    exit_with_parent()
    load_site()
    from django.db import connection
    from django.urls import get_resolver

    if connection.vendor == "sqlite":
        # Django REST framework would load the driver only to see whether it is there.
        sys.modules.setdefault("psycopg", None)  # type: ignore[arg-type]
    from posiboard.wsgi import application

    get_resolver().url_patterns  # noqa: B018  Imports every view now, and not during the first request.
    # Otherwise a page that makes many objects pays for a walk through all that was imported.
    gc.freeze()
    return application


class _WorkerSlot:
    """Holds one Celery worker. Celery restarts the processes of its pool, but not the worker itself."""

    def __init__(self, lanes: list[str], without_broker: bool) -> None:
        label = "fallback" if without_broker else "+".join(dict.fromkeys(lanes))
        #: A worker that replaces a dead one has the same name, and so takes back its jobs.
        self.name = f"{label}-{os.getpid()}@{socket.gethostname()}"
        self._arguments = self.name, lanes, without_broker
        self._early_deaths = 0
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        process = context.Process(target=run_worker, args=self._arguments)
        process.start()
        self.process, self._started = process, time.monotonic()
        self._restart_at: float | None = None

    def restart_if_dead(self) -> None:
        now = time.monotonic()
        if self._restart_at is None and not self.process.is_alive():
            self._early_deaths = self._early_deaths + 1 if now - self._started < _SOON_SECONDS else 1
            pause = _PAUSES[: self._early_deaths][-1]
            self._restart_at = now + pause
            status = self.process.exitcode
            logger.warning("%s ended with status %s, and starts again in %s s", self.name, status, pause)
        if self._restart_at is not None and now >= self._restart_at:
            try:
                self._start()
            except OSError as error:
                logger.error("%s cannot be started: %s", self.name, error)
                self._restart_at = now + _PAUSES[-1]


class Workers:
    """A Celery worker for each pool, for as long as the `with` block lasts."""

    def __init__(self, *pools: list[str], without_broker: bool = False) -> None:
        """A pool lists the lane of each of its processes. `without_broker` makes it read the job table."""
        self._pools = [lanes for lanes in pools if lanes]
        self._without_broker = without_broker
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def __enter__(self) -> Self:
        self._slots = [_WorkerSlot(lanes, self._without_broker) for lanes in self._pools]
        self.names = [slot.name for slot in self._slots]
        self._keeper.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._keeper.join()
        for slot in self._slots:
            slot.process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for slot in self._slots:
            slot.process.join(max(deadline - time.monotonic(), 0))
            slot.process.kill()

    def _keep_running(self) -> None:
        while not self._stopping.wait(0.5):
            for slot in self._slots:
                slot.restart_if_dead()


def stop_signal() -> threading.Event:
    """An event that is set on SIGTERM or Ctrl+C."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop

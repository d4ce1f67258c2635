"""The child processes of `serve` and `worker`: restarted when they die, and never outliving their parent."""

import logging
import multiprocessing
import os
import signal
import socket
import threading
import time
from collections.abc import Callable, Iterable
from typing import Any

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


def exit_with_parent() -> None:
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_worker(lane: str, name: str) -> None:
    # Ctrl+C reaches the whole family, and it is for the parent to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    exit_with_parent()
    load_site()
    from posiboard.core.worker import Worker

    Worker(lane, name).run()


def load_web_application() -> Callable[..., Any]:
    exit_with_parent()
    load_site()
    from django.urls import get_resolver

    from posiboard.wsgi import application

    get_resolver().url_patterns  # noqa: B018  Imports every view now, and not during the first request.
    return application


class _Place:
    """The place of one worker process, which a new one takes when it dies."""

    def __init__(self, lane: str, number: int) -> None:
        self._lane = lane
        self._name = f"{lane}-{os.getpid()}.{number}@{socket.gethostname()}"
        self._early_deaths = 0
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        process = context.Process(target=run_worker, args=(self._lane, self._name))
        process.start()
        self.process, self._started = process, time.monotonic()
        self._restart_at: float | None = None

    def keep_filled(self) -> None:
        now = time.monotonic()
        if self._restart_at is None and not self.process.is_alive():
            self._early_deaths = self._early_deaths + 1 if now - self._started < _SOON_SECONDS else 1
            pause = _PAUSES[: self._early_deaths][-1]
            self._restart_at = now + pause
            status = self.process.exitcode
            logger.warning("%s ended with status %s, and starts again in %s s", self._name, status, pause)
        if self._restart_at is not None and now >= self._restart_at:
            try:
                self._start()
            except OSError as error:
                logger.error("%s cannot be started: %s", self._name, error)
                self._restart_at = now + _PAUSES[-1]


class Workers:
    """A worker process for each of the lanes given, for as long as the `with` block lasts."""

    def __init__(self, lanes: Iterable[str]) -> None:
        self._lanes = list(lanes)
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def __enter__(self) -> None:
        self._places = [_Place(lane, number) for number, lane in enumerate(self._lanes, 1)]
        self._keeper.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._keeper.join()
        for place in self._places:
            place.process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for place in self._places:
            place.process.join(max(deadline - time.monotonic(), 0))
            place.process.kill()

    def _keep_running(self) -> None:
        while not self._stopping.wait(0.5):
            for place in self._places:
                place.keep_filled()


def stop_signal() -> threading.Event:
    """Set on SIGTERM or Ctrl+C."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    return stop

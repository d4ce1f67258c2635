"""The child processes of `serve` and `worker`: restarted when they die, and never outliving their parent."""

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from types import FrameType
from typing import Any

from posiboard.cli.site import load_site

_GRACE_SECONDS = 5


def exit_with_parent() -> None:
    parent = multiprocessing.parent_process()

    def watch() -> None:
        if parent:
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_worker(lane: str) -> None:
    exit_with_parent()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    # Celery warns of running as root for the sake of pickled messages, and these are JSON.
    os.environ["C_FORCE_ROOT"] = "1"
    load_site()
    from posiboard.core.worker import Worker

    Worker(lane).run()


def load_web_application() -> Callable[..., Any]:
    exit_with_parent()
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    load_site()
    from django.urls import get_resolver

    from posiboard.wsgi import application

    get_resolver().url_patterns  # noqa: B018  Imports every view now, and not during the first request.
    return application


class Workers:
    """A worker process for each of the lanes given, for as long as the `with` block lasts."""

    def __init__(self, lanes: Iterable[str]) -> None:
        self._lanes = list(lanes)
        self._stopping = threading.Event()
        self._keeper = threading.Thread(target=self._keep_running)

    def __enter__(self) -> None:
        self._keeper.start()

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._keeper.join()

    def _keep_running(self) -> None:
        processes = [self._start(lane) for lane in self._lanes]
        while not self._stopping.wait(0.5):
            processes = [
                process if process.is_alive() else self._start(lane)
                for lane, process in zip(self._lanes, processes, strict=True)
            ]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + _GRACE_SECONDS
        for process in processes:
            wait([process.sentinel], max(deadline - time.monotonic(), 0))
            process.kill()

    @staticmethod
    def _start(lane: str) -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(target=run_worker, args=(lane,))
        process.start()
        return process


def wait_for_stop_signal() -> None:
    stop = threading.Event()

    def handle(number: int, frame: FrameType | None) -> None:
        stop.set()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    stop.wait()

"""What a Celery worker needs to run the site's jobs, whether `posiboard` or `celery` starts it."""

import gc
import logging
import multiprocessing
import os
import signal
import threading
import time
from contextlib import suppress
from importlib import import_module
from typing import Any

import billiard
from billiard.util import set_pdeathsig
from celery import bootsteps, signals
from celery.app.trace import setup_worker_optimizations
from celery.exceptions import WorkerShutdown
from celery.worker.components import Pool, Timer
from django.conf import settings
from django.db import connection

from posiboard.core import broker
from posiboard.core.models import Lane
from posiboard.core.monitor import INTERVAL_SECONDS, Monitor
from posiboard.core.table_transport import processes_per_lane
from posiboard.core.tasks import register_tasks

#: When told to stop, a worker gives its jobs this long before it hands them back.
FINISH_SECONDS = 4


def worker_app() -> Any:
    app = broker.celery_app()
    register_tasks(app)
    app.steps["worker"].add(MonitorStep)
    signals.setup_logging.connect(_keep_the_sites_log)
    return app


def _keep_the_sites_log(loglevel: int | None, logfile: str | None, **_: Any) -> None:
    """Keep Celery from replacing the log formatter that hides secrets.

    Any receiver of this signal does that.
    """
    if loglevel and loglevel < logging.WARNING:
        logging.getLogger("celery").setLevel(loglevel)
    if logfile:
        file = logging.FileHandler(logfile)
        file.setFormatter(logging.root.handlers[0].formatter)
        logging.root.handlers = [file]


class MonitorStep(bootsteps.StartStopStep):  # type: ignore[misc]
    """Keeps a `Monitor` running. As a daemon, it gets SIGTERM when the worker exits."""

    requires = (Pool, Timer)

    def create(self, worker: Any) -> None:
        lanes = [lane for lane in Lane.values if broker.queue_of(lane) in worker.app.amqp.queues.consume_from]
        # With a broker, any process takes a job of any lane.
        lanes_that_share = 1 if settings.BROKER_URL else len(lanes)
        self._arguments = worker.hostname, lanes, processes_per_lane(worker.concurrency, lanes_that_share)
        _prepare_to_fork()

    def start(self, worker: Any) -> None:
        # Forked right after the pool, so that they share their memory.
        self._start_monitor()
        worker.timer.call_repeatedly(INTERVAL_SECONDS, self._restart_if_dead, (worker,))

    def _start_monitor(self) -> None:
        monitor = Monitor(*self._arguments)
        self._process = multiprocessing.get_context("fork").Process(target=monitor.run, daemon=True)
        self._process.start()

    def _restart_if_dead(self, worker: Any) -> None:
        if worker.blueprint.state == bootsteps.RUN and not self._process.is_alive():
            self._start_monitor()


def _prepare_to_fork() -> None:
    parent = os.getpid()

    def disconnect() -> None:
        """Close the database connections before a fork, as two processes cannot share one."""
        if os.getpid() == parent:
            connection.close()
            if connection.vendor == "postgresql":
                connection.close_pool()  # type: ignore[attr-defined]

    os.register_at_fork(before=disconnect)
    # Changes nothing here, but loads a C parser that each child of the pool would load for itself.
    with suppress(OSError):
        set_pdeathsig(0)
    # The library imports this on first use, which would also be in each child.
    import_module("pyproj")
    # Otherwise each child's garbage collector writes to all inherited objects, and so copies their pages.
    gc.freeze()


def run(app: Any, name: str, lanes: list[str], processes: int) -> int:
    """Run a worker until SIGTERM, with no banner and no wait for a long job. Returns its exit status."""
    # As `celery worker` does. Without it, a task is not told the name of its worker.
    setup_worker_optimizations(app, name)
    worker = app.WorkController(
        hostname=name,
        concurrency=processes,
        queues=[broker.queue_of(lane) for lane in lanes],
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=not settings.BROKER_URL,
    )
    signal.signal(signal.SIGTERM, _shut_down)
    worker.start()
    return int(worker.exitcode or 0)


def _shut_down(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    threading.Thread(target=_exit_after_grace, daemon=True).start()
    raise WorkerShutdown(0)


def _exit_after_grace() -> None:
    """Exit after a grace period. Celery's warm shutdown would wait for a long job or a silent broker."""
    time.sleep(FINISH_SECONDS)
    # The monitor goes first, or it would count the end of the pool against the jobs.
    for process in (*multiprocessing.active_children(), *billiard.active_children()):
        process.terminate()
        process.join(1.5)
    os._exit(0)

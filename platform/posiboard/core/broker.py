"""The Celery app. A message carries no job: it only wakes a worker, which then reads the job table."""

import logging
import threading
from functools import cache
from typing import Any

from django.conf import settings

logger = logging.getLogger(__name__)

DRAIN_TASK = "posiboard.drain"
_TIMEOUT = 5


@cache
def celery_app() -> Any:
    from celery import Celery  # The embedded site's web process never needs it.

    app = Celery("posiboard", broker=settings.BROKER_URL or "memory://", fixups=[])
    app.conf.update(
        task_ignore_result=True,
        task_publish_retry=False,
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_connection_timeout=_TIMEOUT,
        # A solo worker cannot send heartbeats while it works.
        broker_heartbeat=0,
        broker_transport_options=_transport_options(),
        worker_enable_remote_control=False,
        worker_hijack_root_logger=False,
        worker_redirect_stdouts=False,
    )
    return app


def _transport_options() -> dict[str, float]:
    if not settings.BROKER_URL:
        return {"polling_interval": 0.01}
    # Kombu sets none of these, and would wait on a silent broker for ever.
    timeouts = ("socket_timeout", "socket_connect_timeout", "read_timeout", "write_timeout")
    return dict.fromkeys(timeouts, _TIMEOUT)


@cache
def _bell(lane: str) -> threading.Event:
    bell = threading.Event()
    threading.Thread(target=_send_when_rung, args=(lane, bell), daemon=True).start()
    return bell


def wake(lane: str) -> None:
    """Wake a worker, without waiting for the broker. The next sweep makes up for a lost message."""
    _bell(lane).set()


def _send_when_rung(lane: str, bell: threading.Event) -> None:
    while bell.wait():
        bell.clear()
        try:
            celery_app().send_task(DRAIN_TASK, queue=queue_of(lane), expires=60)
        except Exception as error:
            logger.warning("the broker took no message: %s", type(error).__name__)


def queue_of(lane: str) -> str:
    return f"posiboard.{lane}"

"""The Celery app. A message carries no job: it only wakes a worker, which then reads the job table."""

import logging
import socket
import ssl
import threading
from functools import cache
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings

logger = logging.getLogger(__name__)

DRAIN_TASK = "posiboard.drain"
_TIMEOUT = 5
_starting = threading.Lock()


def celery_app() -> Any:
    # Celery and Kombu import their parts on first use, which fails when two threads do it at once.
    with _starting:
        return _celery_app()


@cache
def _celery_app() -> Any:
    from celery import Celery  # The embedded site's web process never needs it.

    app = Celery("posiboard", broker=settings.BROKER_URL or "memory://", fixups=[])
    app.conf.update(
        task_ignore_result=True,
        # Once more, as the first message after a restart of the broker meets a dead connection.
        task_publish_retry_policy={"max_retries": 1},
        broker_connection_max_retries=None,
        broker_connection_retry_on_startup=True,
        broker_connection_timeout=_TIMEOUT,
        # A solo worker cannot send heartbeats while it works.
        broker_heartbeat=0,
        broker_use_ssl=_tls(),
        broker_transport_options=_transport_options(),
        worker_enable_remote_control=False,
        # A busy worker must not hold the message that would wake an idle one.
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=True,
    )
    app.amqp.producer_pool.connections.connection.get_transport_cls()
    return app


def _tls() -> dict[str, Any] | None:
    """Unless it is told to, Kombu does not check the broker's certificate."""
    address = urlsplit(settings.BROKER_URL)
    if address.scheme == "amqps":
        return {"cert_reqs": ssl.CERT_REQUIRED, "server_hostname": address.hostname}
    return {"ssl_cert_reqs": ssl.CERT_REQUIRED} if address.scheme == "rediss" else None


def _transport_options() -> dict[str, Any]:
    if not settings.BROKER_URL:
        return {"polling_interval": 0.01}
    # Kombu sets none of these, and would wait on a silent or vanished broker for ever.
    timeouts = ("socket_timeout", "socket_connect_timeout", "read_timeout", "write_timeout")
    probes = {"TCP_KEEPIDLE": 10, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}
    return {
        **dict.fromkeys(timeouts, _TIMEOUT),
        "socket_keepalive": True,
        "socket_keepalive_options": {
            getattr(socket, name): value for name, value in probes.items() if hasattr(socket, name)
        },
    }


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

import multiprocessing
import os
import socket
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any, NamedTuple, Self

import click

from posiboard.cli.processes import Workers, exit_with_parent, keep_children_small, load_web_application
from posiboard.cli.site import open_site

port_option = click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
host_option = click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")


class Prepared(NamedTuple):
    welcome: str
    #: The lanes of the worker that runs beside the web server.
    lanes: list[str]

    @classmethod
    def of_site(cls, welcome: str) -> Self:
        from django.conf import settings

        from posiboard.core.models import Lane

        return cls(welcome, [] if settings.BROKER_URL else Lane.values)


@click.command("serve")
@port_option
@host_option
@click.option("--processes", type=click.IntRange(1, 64), default=1, show_default=True, help="Web processes.")
def serve_command(port: int, host: str, processes: int) -> None:
    """Run the site and, when no broker is set, its workers."""
    claim_address(host, port)
    run_site(_prepare, host, port, processes)


def _prepare() -> Prepared:
    with open_site():
        from django.conf import settings

        from posiboard.accounts.first_organizer import setup_link
        from posiboard.core.jobs import collect_leftovers

        if settings.BEHIND_TLS and not settings.TRUSTED_PROXIES:
            raise click.ClickException(
                "POSIBOARD_URL starts with https://, so a TLS proxy must stand before this site. "
                "Give that proxy's address in POSIBOARD_TRUSTED_PROXIES, as in 127.0.0.1."
            )
        # Clean up here, since this machine may run no worker.
        collect_leftovers()
        welcome = f"Posiboard is at {settings.SITE_URL}/ and keeps its data in {settings.DATA_DIR}"
        if link := setup_link():
            welcome += f"\nCreate the first organizer here; the link works once:\n{link}"
        return Prepared.of_site(welcome)


def claim_address(host: str, port: int) -> None:
    """Fail early if the port is taken, which granian would silently share. Also sets the default site URL."""
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try --port."
        ) from error
    name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
    os.environ["POSIBOARD_URL"] = os.environ.get("POSIBOARD_URL") or f"http://{name}:{port}"


def run_site(prepare: Callable[[], Prepared], host: str, port: int, processes: int = 1) -> None:
    """`prepare` runs in a process of its own, so that this one, which only keeps watch, stays small."""
    keep_children_small()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), initializer=exit_with_parent) as pool:
        prepared = pool.submit(prepare).result()
    click.echo(prepared.welcome)
    with Workers(prepared.lanes):
        web_server(host, port, processes).serve(target_loader=load_web_application, wrap_loader=False)


def web_server(host: str, port: int, processes: int) -> Any:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.http import HTTP1Settings
    from granian.log import LogLevels

    from posiboard.core.concurrency import THREADS

    multiprocessing.set_start_method("spawn", force=True)
    return Granian(
        "posiboard.wsgi:application",
        address=str(socket.getaddrinfo(host, port)[0][4][0]),
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=THREADS,
        backpressure=THREADS,
        # Each connection keeps a buffer of this size after an upload. It is also the limit on the headers.
        http1_settings=HTTP1Settings(max_buffer_size=131_072),
        websockets=False,
        respawn_failed_workers=True,
        workers_kill_timeout=10,
        log_level=LogLevels.error,
    )

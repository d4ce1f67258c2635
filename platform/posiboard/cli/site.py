"""Starting Django for the commands that work on a site.

The help imports this module on Windows too, so POSIX modules are imported only where they are used.
"""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import click

#: Any number, as long as all machines of a site use the same.
_MIGRATION_LOCK = 2016
#: The most that macOS grants. Its default of 256 is too few for a hundred clients.
_OPEN_FILES = 10_240


def load_site() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    _raise_open_file_limit()
    os.environ["DJANGO_SETTINGS_MODULE"] = os.environ.get("POSIBOARD_SETTINGS", "posiboard.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error


def _raise_open_file_limit() -> None:
    try:
        import resource
    except ModuleNotFoundError:
        raise click.ClickException("A site needs Linux or macOS. On Windows, use WSL or Docker.") from None
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if 0 <= soft < wanted:
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


@contextmanager
def open_site(*, migrate: bool = True) -> Iterator[None]:
    """Load the site with its database up to date. Inside, the apps can be imported."""
    from django.db import OperationalError, connection

    load_site()
    try:
        if migrate:
            _migrate()
        yield
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from error
    finally:
        connection.close()
        if connection.vendor == "postgresql":
            connection.close_pool()  # type: ignore[attr-defined]


def _migrate() -> None:
    from django.core.management import call_command

    from posiboard.core import schema

    with _migration_lock():
        schema.migrate()
        call_command("createcachetable", verbosity=0)


@contextmanager
def _migration_lock() -> Iterator[None]:
    """A database-wide lock, so that only one of the processes that start together migrates."""
    import fcntl

    from django.conf import settings
    from django.db import connection, connections

    if connection.vendor == "postgresql":
        # Take a transaction lock on a separate connection. Behind a pooler such as PgBouncer, a session lock
        # would stay on a server connection that others then get.
        with closing(connections.create_connection("default")) as holder, holder.cursor() as cursor:
            holder.set_autocommit(False)
            while not cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [_MIGRATION_LOCK]).fetchone()[0]:
                # Waiting inside the transaction could use up the pooler's connections.
                holder.rollback()
                time.sleep(0.1)
            yield
            holder.rollback()
    else:
        with (settings.DATA_DIR / "migration.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

"""Starting Django for the commands that work on a site."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

import click

#: Any number, as long as all machines of a site use the same.
_MIGRATION_LOCK = 2016


def load_site() -> None:
    import django
    from django.core.exceptions import ImproperlyConfigured

    os.environ["DJANGO_SETTINGS_MODULE"] = os.environ.get("POSIBOARD_SETTINGS", "posiboard.settings")
    try:
        django.setup()
    except ImproperlyConfigured as error:
        raise click.ClickException(str(error)) from error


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
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with _alone():
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        call_command("createcachetable", verbosity=0)


@contextmanager
def _alone() -> Iterator[None]:
    """Among all the processes, on any machine, that start on this database."""
    from django.conf import settings
    from django.db import connection

    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [_MIGRATION_LOCK])
            yield
            # After an error the process ends, and the lock with it.
            cursor.execute("SELECT pg_advisory_unlock(%s)", [_MIGRATION_LOCK])
    else:
        with (settings.DATA_DIR / "migration.lock").open("w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

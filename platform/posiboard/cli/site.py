"""Starting Django for the commands that work on a site."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager

import click


def load_site() -> None:
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = os.environ.get("POSIBOARD_SETTINGS", "posiboard.settings")
    django.setup()


@contextmanager
def open_site() -> Iterator[None]:
    """Load the site with its database up to date. Inside, the apps can be imported."""
    from django.db import OperationalError

    load_site()
    try:
        _migrate()
        yield
    except OperationalError as error:
        raise click.ClickException(f"The database cannot be used: {error}") from error


def _migrate() -> None:
    from django.conf import settings
    from django.core.management import call_command
    from django.db import connection
    from django.db.migrations.executor import MigrationExecutor

    with (settings.DATA_DIR / "migration.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0)
        call_command("createcachetable", verbosity=0)

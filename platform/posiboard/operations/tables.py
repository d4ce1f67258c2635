"""Moves all of a site's rows between its own database and a SQLite file.

That file records its migrations as any site's database does, so a later release opens it by migrating it.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

from django.apps import apps
from django.contrib.auth.models import Permission
from django.contrib.contenttypes.models import ContentType
from django.contrib.sessions.models import Session
from django.core.management.color import no_style
from django.db import DEFAULT_DB_ALIAS, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from django.db.models import Model
from django.db.utils import ConnectionHandler

from posiboard.bundles.models import Export
from posiboard.core import schema
from posiboard.core.models import Heartbeat, Hit
from posiboard.core.snapshots import snapshot
from posiboard.core.storage import named_keys
from posiboard.leaderboard.models import StoredBoard, StoredRow
from posiboard_scoring.errors import InputError

Database = BaseDatabaseWrapper

#: Tables that a backup leaves out. A session is valid only under the secret key, which is not backed up.
_TRANSIENT = (Export, Heartbeat, Hit, Session, StoredBoard, StoredRow)
#: Tables that migrations fill, so that even an empty site has rows in them.
_GENERATED = (Permission, ContentType)
_BATCH = 200


@contextmanager
def _as_default(database: Database) -> Iterator[None]:
    """Make this the default database for the block, since migrations and models may assume that one."""
    own = connections[DEFAULT_DB_ALIAS]
    connections[DEFAULT_DB_ALIAS] = database
    ContentType.objects.clear_cache()
    try:
        yield
    finally:
        connections[DEFAULT_DB_ALIAS] = own
        ContentType.objects.clear_cache()


@contextmanager
def sqlite_file(path: Path) -> Iterator[Database]:
    """Open a new or existing SQLite file, migrated to this release."""
    # It is a scratch copy until it has been closed, so it need not survive a power cut.
    options = {"init_command": "PRAGMA synchronous=OFF"}
    settings = {"ENGINE": "django.db.backends.sqlite3", "NAME": path, "OPTIONS": options}
    database = ConnectionHandler({DEFAULT_DB_ALIAS: settings})[DEFAULT_DB_ALIAS]
    try:
        with _as_default(database):
            _refuse_if_from_a_later_release(database)
            schema.migrate()
        yield database
    finally:
        database.close()


def _refuse_if_from_a_later_release(database: Database) -> None:
    loader = MigrationLoader(database)
    known = {name for key, each in loader.disk_migrations.items() for name in (key, *each.replaces)}
    if unknown := loader.applied_migrations.keys() - known:
        raise InputError(
            "This backup is from a later release of Posiboard. Upgrade, then restore it. "
            f"This release lacks the migration {'.'.join(min(unknown))}."
        )


def _models() -> list[type[Model]]:
    return [
        model
        for model in apps.get_models(include_auto_created=True)
        if model._meta.managed and not model._meta.proxy and model not in _TRANSIENT
    ]


def write_snapshot(target: Database) -> None:
    """Copy the site as it is at one instant."""
    site = connections[DEFAULT_DB_ALIAS]
    with snapshot(), _as_default(target), transaction.atomic():
        _copy(site, target, replacing=_models())


def first_in_use() -> type[Model] | None:
    """The first table that has rows, or None if the site is empty."""
    return next((each for each in _models() if each not in _GENERATED and each._base_manager.exists()), None)


def require_empty_site() -> None:
    if model := first_in_use():
        raise InputError(
            f"This site is not empty: it has {model._meta.verbose_name_plural}. "
            "Restore into a new data folder or a new database."
        )


@transaction.atomic
def fill_site(source: Database) -> None:
    require_empty_site()
    _copy(source, connections[DEFAULT_DB_ALIAS], replacing=list(_GENERATED))


def _copy(source: Database, target: Database, replacing: list[type[Model]]) -> None:
    """Copy the rows. Call this in a transaction of the target, whose commit checks the foreign keys."""
    quoted = target.ops.quote_name
    with _as_default(source), target.cursor() as cursor:
        for model in replacing:
            cursor.execute(f"DELETE FROM {quoted(model._meta.db_table)}")
        for model in _models():
            fields = model._meta.local_concrete_fields
            # Not through the model, which would stamp its `auto_now` fields anew.
            insert = (
                f"INSERT INTO {quoted(model._meta.db_table)} "
                f"({', '.join(quoted(str(field.column)) for field in fields)}) "
                f"VALUES ({', '.join(['%s'] * len(fields))})"
            )
            rows = model._base_manager.order_by("pk").values_list(*(field.attname for field in fields))
            prepared = (
                [field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)]
                for row in rows.iterator(_BATCH)
            )
            while batch := list(islice(prepared, _BATCH)):
                cursor.executemany(insert, batch)
        for statement in target.ops.sequence_reset_sql(no_style(), _models()):
            cursor.execute(statement)


def file_keys(database: Database) -> set[str]:
    """The keys of all stored files that its rows name."""
    with _as_default(database):
        return named_keys()

"""A whole site as one ZIP: its rows in a SQLite file, and every stored file that they name."""

import hashlib
import json
import zlib
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

from django.conf import settings
from django.core.files.storage import default_storage
from django.db import DatabaseError, DataError, IntegrityError
from django.utils import timezone

from posiboard.core.leftovers import scratch_folder
from posiboard.core.refusals import UnavailableError
from posiboard.core.storage import delete_stored, open_stored, reaching_storage, store_as
from posiboard.core.zipping import Member, chunks_of, write_zip
from posiboard.operations import tables
from posiboard_scoring.errors import InputError

FORMAT = 1
MANIFEST, DATABASE, FILES = "posiboard-backup.json", "database.sqlite3", "files/"


@contextmanager
def _scratch_database() -> Iterator[Path]:
    """A scratch database in the data folder, which is private and, unlike /tmp, never kept in memory."""
    with scratch_folder("backup-", settings.DATA_DIR) as folder:
        yield folder / DATABASE


def back_up(target: IO[bytes]) -> int:
    """Write a backup, and return the number of stored files in it."""
    if not tables.first_in_use():
        # Most likely a setting is missing, and an empty backup would take the place of a good one.
        raise InputError("This site is empty. Check POSIBOARD_DATA_DIR and POSIBOARD_DATABASE_URL.")
    keys: set[str] = set()
    with _scratch_database() as path:
        write_zip(target, _members(path, keys))
    return len(keys)


def _members(path: Path, keys: set[str]) -> Generator[Member, None, None]:
    """A snapshot and its files, whose keys are put in `keys`.

    If a file is deleted meanwhile, it goes on from a new snapshot.
    """
    copied: set[str] = set()
    absent = None
    with tables.sqlite_file(path) as database:
        while True:
            tables.write_snapshot(database)
            named = tables.file_keys(database)
            if absent in named:
                cause = f"The stored file {absent} is missing, or storage is down."
                raise InputError(f"{cause} No backup was made.")
            if (absent := (yield from _files(named - copied, copied))) is None:
                break
    keys.update(named)
    yield DATABASE, chunks_of(path.open("rb"))
    manifest = {"format": FORMAT, "posiboard": version("posiboard"), "made": timezone.now().isoformat()}
    yield MANIFEST, [json.dumps(manifest, indent=2).encode()]


def _files(keys: set[str], copied: set[str]) -> Generator[Member, None, str | None]:
    """Stops at the first stored file that cannot be opened, and returns its key."""
    for key in sorted(keys):
        try:
            stored = open_stored(key)
        except UnavailableError:
            return key
        yield FILES + key, chunks_of(stored)
        copied.add(key)
    return None


def restore(backup: Path) -> int:
    """Restore into an empty site, which stays empty on failure. Returns the number of stored files."""
    tables.require_empty_site()
    with _checked(backup) as archive, _scratch_database() as path:
        archive.extract(DATABASE, path.parent)
        with ExitStack() as opened:
            with _as_damage(backup, DatabaseError):
                database = opened.enter_context(tables.sqlite_file(path))
                keys = tables.file_keys(database)
            if lacking := {FILES + key for key in keys} - set(archive.namelist()):
                raise InputError(f"{backup} is damaged: it lacks {min(lacking)}.")
            _restore_files_and_rows(archive, keys, database)
    return len(keys)


def _restore_files_and_rows(archive: ZipFile, keys: set[str], database: tables.Database) -> None:
    added = []
    try:
        for key in sorted(keys):
            # A site that moves to another database may keep its storage, and so have the file already.
            if not _is_stored(archive, key):
                added.append(key)
                with archive.open(FILES + key) as member:
                    store_as(key, member)
        try:
            tables.fill_site(database)
        except (DataError, IntegrityError) as error:
            raise InputError(f"This database does not take the backup's rows: {error}") from error
    except (InputError, KeyboardInterrupt):
        # Delete the files unless the rows were committed after all, by this restore or by a parallel one.
        if not tables.first_in_use():
            delete_stored(*added)
        raise


def _is_stored(archive: ZipFile, key: str) -> bool:
    """Whether storage has this file already.

    A copy that differs is from an interrupted restore, and is deleted.
    """
    with reaching_storage():
        if not default_storage.exists(key):
            return False
        with archive.open(FILES + key) as member, open_stored(key) as stored:
            if _digest(member) == _digest(stored):
                return True
        default_storage.delete(key)
    return False


def _digest(file: Any) -> bytes:
    return hashlib.file_digest(file, "sha256").digest()


@contextmanager
def _checked(backup: Path) -> Iterator[ZipFile]:
    """Open the ZIP, after reading every member to verify its checksum."""
    with backup.open("rb") as file:
        # What the ZIP module raises depends on which byte is wrong.
        with _as_damage(backup, BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError):
            archive = ZipFile(file)
            if not {MANIFEST, DATABASE} <= set(archive.namelist()):
                raise InputError(
                    f"{backup} is not a backup of a site. For one competition, use `posiboard import`."
                )
            if damaged := archive.testzip():
                raise BadZipFile(f"{damaged} fails its checksum")
            manifest = json.loads(archive.read(MANIFEST))
        if not isinstance(manifest, dict) or manifest.get("format") != FORMAT:
            raise InputError("This backup is from a later release of Posiboard. Upgrade, then restore it.")
        yield archive


@contextmanager
def _as_damage(backup: Path, *kinds: type[Exception]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except kinds as error:
        raise InputError(f"{backup} is damaged, or is no backup ({error}). Nothing was changed.") from error

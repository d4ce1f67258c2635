"""Writes a competition as a bundle. It holds the ground truth, and is for organizers only."""

import io
import json
import tarfile
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import IO, Any

from isal.isal_zlib import crc32

from posiboard.bundles import format2, manifest
from posiboard.bundles.history import FOLDER, INDEX
from posiboard.bundles.layout import data_files
from posiboard.bundles.tables import TABLES, ExportedTable
from posiboard.competitions.models import Competition
from posiboard.core.refusals import ConflictError
from posiboard.core.snapshots import snapshot
from posiboard.core.storage import open_stored
from posiboard.core.zipping import Member, chunks_of, write_zip

#: A path, and bytes or the key of a stored file.
_File = tuple[str, bytes | str]
_BATCH = 100


def export_bundle(
    competition: Competition, target: IO[bytes], report: Callable[[int], object] = lambda percent: None
) -> None:
    """Export a snapshot of the competition while the site runs, calling `report` with the progress."""
    write_zip(target, _members(competition, report))


def _members(competition: Competition, report: Callable[[int], object]) -> Generator[Member, None, None]:
    pks: dict[str, list[Any]] = {table.name: [] for table in TABLES}
    with snapshot():
        competition.refresh_from_db()
        yield manifest.NAME, [manifest.format_manifest(competition)]
        files = data_files(competition)
        paths = {key: path for path, key in files.items() if isinstance(key, str)}
        for table in TABLES:
            yield f"{FOLDER}/{format2.rows_path(table)}", _rows(table, competition, paths, pks[table.name])
    others = [(path, key) for key, path in paths.items() if path not in files]
    arrays = sum(len(pks[table.name]) * len(table.binary_fields) for table in TABLES)
    progress = _Progress(arrays + len(others) + len(files), report)
    yield f"{FOLDER}/{format2.ARRAYS}", _tar(progress.over(_arrays(pks)))
    yield f"{FOLDER}/{format2.FILES}", _tar(progress.over(others))
    # An import notices edits by these CRC-32s.
    checksums = dict.fromkeys(files, 0)

    def summed(path: str, chunks: Iterable[bytes]) -> Iterator[bytes]:
        for chunk in chunks:
            checksums[path] = crc32(chunk, checksums[path])
            yield chunk

    for path, content in progress.over(files.items()):
        yield path, summed(path, chunks_of(content))
    index = {"format": format2.FORMAT, "published": competition.published is not None, "files": checksums}
    yield f"{FOLDER}/{INDEX}", [json.dumps(index, indent=1).encode()]


@dataclass
class _Progress:
    total: int
    report: Callable[[int], object]
    done: int = 0

    def over(self, files: Iterable[_File]) -> Iterator[_File]:
        for file in files:
            yield file
            self.done += 1
            if (percent := 100 * self.done // self.total) > 100 * (self.done - 1) // self.total:
                self.report(percent)


def _rows(
    table: ExportedTable, competition: Competition, paths: dict[str, str], pks: list[Any]
) -> Iterator[bytes]:
    """A table's lines. Their primary keys are added to `pks`, and new stored files to `paths`, by key."""
    names = [name for name in table.fields if name not in table.binary_fields]
    for pk, *values in table.rows_of(competition).values_list("pk", *names).iterator(_BATCH):
        record = dict(zip(names, values, strict=True))
        for name in filter(record.get, table.file_fields):
            record[name] = paths.setdefault(record[name], format2.value_path(table, pk, name))
        pks.append(pk)
        yield json.dumps({"id": pk, **record}, default=str).encode() + b"\n"


def _arrays(pks: Mapping[str, list[Any]]) -> Iterator[_File]:
    """The packed arrays to export. They never change, so they can be read after the snapshot."""
    for table in (table for table in TABLES if table.binary_fields):
        for start in range(0, len(pks[table.name]), _BATCH):
            batch = pks[table.name][start : start + _BATCH]
            rows = table.model._base_manager.filter(pk__in=batch).order_by("pk")
            if len(found := rows.values_list("pk", *table.binary_fields)) < len(batch):
                raise ConflictError("Results were removed during the export. Export again.")
            for pk, *values in found:
                for name, value in zip(table.binary_fields, values, strict=True):
                    yield format2.value_path(table, pk, name), bytes(value or b"")


def _tar(files: Iterable[_File]) -> Iterator[bytes]:
    for path, content in files:
        source: IO[bytes] = io.BytesIO(content) if isinstance(content, bytes) else open_stored(content)
        info = tarfile.TarInfo(path)
        source.seek(0, io.SEEK_END)
        info.size = source.tell()
        source.seek(0)
        yield info.tobuf()
        yield from chunks_of(source)
        yield bytes(-info.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)

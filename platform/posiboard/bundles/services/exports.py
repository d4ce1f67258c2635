"""Handing out a competition, as an export or a public archive, which the audit log records."""

import tempfile
from collections.abc import Iterable
from typing import IO

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.bundles.archive.metadata import read_authors
from posiboard.bundles.archive.writing import obstacle_to_archive, write_archive
from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.models import EXPORT_LIFETIME, Export
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import audit, lock
from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job, on_sweep
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import discard, store, storing
from posiboard.datasets.files import checksums


def export_now(competition: Competition, target: IO[bytes]) -> None:
    export_bundle(competition, target)
    audit(competition, None, "Exported the competition.")


def archive_now(competition: Competition, authors: Iterable[str], target: IO[bytes]) -> None:
    write_archive(competition, read_authors(authors), target)
    audit(competition, None, "Wrote the public archive.")


def latest_export(competition: Competition, *, is_archive: bool = False) -> Export | None:
    return Export.objects.filter(competition=competition, is_archive=is_archive).first()


@transaction.atomic
def request_export(competition: Competition, actor: User | None) -> None:
    lock(competition)
    _request(Export(competition=competition), actor, "Asked for an export.")


@transaction.atomic
def request_archive(competition: Competition, actor: User | None, authors: str) -> None:
    lock(competition)
    if cause := obstacle_to_archive(competition):
        raise ConflictError(cause)
    read_authors(authors.splitlines())
    _request(
        Export(competition=competition, is_archive=True, authors=authors),
        actor,
        "Asked for the public archive.",
    )


def _request(export: Export, actor: User | None, action: str) -> None:
    """Queue an export. It replaces the previous one, unless that is still being written."""
    if latest := latest_export(export.competition, is_archive=export.is_archive):
        if latest.is_pending:
            return
        latest.delete()
    export.save()
    write_export.enqueue(export_id=export.pk)
    audit(export.competition, actor, action)


def take_export(competition: Competition, actor: User | None) -> Export | None:
    """The export to download, if one is ready."""
    export = latest_export(competition)
    if export is None or not export.key:
        return None
    audit(competition, actor, "Exported the competition.")
    return export


@job("export", Lane.BULK)
def write_export(attempt: Attempt, export_id: int) -> None:
    row = Export.objects.filter(pk=export_id, key="")
    if not (export := row.select_related("competition").first()):
        return

    def report(percent: int) -> None:
        row.update(percent=percent)

    # In the data folder, as the temporary folder may be kept in memory.
    with storing() as new_keys, tempfile.TemporaryFile(dir=settings.DATA_DIR) as file:
        if export.is_archive:
            write_archive(export.competition, read_authors(export.authors.splitlines()), file, report)
        else:
            export_bundle(export.competition, file, report)
        sums = checksums(file)
        new_keys.append(store("exports", file))
        with attempt.finishing():
            if not row.update(key=new_keys[0], size=sums["size"], sha256=sums["sha256"], failed=False):
                discard(*new_keys)


@write_export.on_give_up
def _give_up(export_id: int) -> None:
    Export.objects.filter(pk=export_id).update(failed=True)


@on_sweep
def drop_old_exports() -> None:
    old = Export.objects.filter(requested__lt=timezone.now() - EXPORT_LIFETIME)
    # Deleting takes SQLite's write lock, even with nothing to delete.
    if old.exists():
        old.delete()

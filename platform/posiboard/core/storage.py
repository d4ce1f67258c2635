"""Stored files. Each is written once under a random key and has no URL: only a view can hand one out."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from uuid import uuid4

from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import models, transaction

from posiboard.core.refusals import UnavailableError

logger = logging.getLogger(__name__)


class FileKeyField(models.CharField[str, str]):
    """The key of a stored file. A backup finds every file through the fields of this class."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"max_length": 80, "editable": False, **options})


class DurableFolder(FileSystemStorage):
    def _save(self, name: str, content: File[bytes]) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        # The row that names this file commits next, and must not outlive it in a power cut.
        path = Path(self.path(saved))
        for each in (path, path.parent):
            descriptor = os.open(each, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return saved


@contextmanager
def _reaching_storage() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # Each backend has exceptions of its own.
        logger.error("storage failed: %r", error)
        raise UnavailableError(
            "The site's storage is full or down. Nothing was changed; try again later."
        ) from error


def store(folder: str, content: bytes | IO[bytes]) -> str:
    key = f"{folder}/{uuid4().hex}"
    try:
        with _reaching_storage():
            return default_storage.save(
                key, ContentFile(content) if isinstance(content, bytes) else File(content)
            )
    except UnavailableError:
        _delete(key)
        raise


@contextmanager
def storing() -> Iterator[list[str]]:
    """Collects the keys of new files, and deletes those files if the block fails."""
    keys: list[str] = []
    try:
        yield keys
    except (ValueError, LookupError):
        # Not after an error of the database: its commit may have gone through all the same.
        _delete(*keys)
        raise


def open_stored(key: str) -> File[bytes]:
    with _reaching_storage():
        return default_storage.open(key)


def read_stored(key: str) -> bytes:
    with _reaching_storage(), default_storage.open(key) as file:
        content: bytes = file.read()
        return content


def discard(*keys: str) -> None:
    """Delete files once the transaction that stops naming them has committed."""
    transaction.on_commit(lambda: _delete(*keys))


def _delete(*keys: str) -> None:
    for key in filter(None, keys):
        with suppress(UnavailableError), _reaching_storage():
            default_storage.delete(key)

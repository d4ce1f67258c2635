"""Files on their way in: from a browser, a folder or a ZIP."""

import hashlib
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, BinaryIO, Self, TypedDict

from django.conf import settings
from isal import isal_zlib

from posiboard_scoring.errors import Problem, TooLargeError
from posiboard_scoring.reading import archives
from posiboard_scoring.reading.findings import listed, size_in_words

CHUNK = 1 << 20


@dataclass(frozen=True)
class Incoming:
    #: The file's path, with folders separated by "/".
    name: str
    size: int
    open: Callable[[], AbstractContextManager[Any]]

    @classmethod
    def at(cls, path: Path, name: str) -> Self:
        return cls(name, path.stat().st_size, lambda: path.open("rb"))

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    def require_at_most(self, limit: int) -> None:
        if self.size > limit:
            raise TooLargeError(Problem(f"It is over the limit of {size_in_words(limit)}.", self.name))

    @contextmanager
    def copied(self) -> Iterator[BinaryIO]:
        """Copy it to a temporary file, so that a fault in reading it is not taken for a fault of storage."""
        with self.open() as file, tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(file, copy, CHUNK)
            copy.seek(0)
            yield copy

    def read(self, limit: int) -> bytes:
        self.require_at_most(limit)
        with self.open() as file:
            # With a size, a ZIP member that understates its own is not unpacked whole.
            content: bytes = file.read(self.size + 1)
            return content


@contextmanager
def unpacked(files: Iterable[Incoming]) -> Iterator[list[Incoming]]:
    """The files, with each ZIP among them replaced by its members."""
    with ExitStack() as stack:
        found = []
        for file in files:
            found += stack.enter_context(members_of(file)) if file.path.suffix.lower() == ".zip" else [file]
        yield found


@contextmanager
def members_of(file: Incoming) -> Iterator[list[Incoming]]:
    with file.open() as source, archives.open_archive(source, file.name) as archive:
        members = archives.members(archive, limit=settings.BUNDLE_LIMIT)
        yield [Incoming(name, info.file_size, partial(archive.open, info)) for name, info in members]


def passed_over_in_words(names: list[str]) -> str:
    return f"Passed over, as they are not a logfile, ground truth or a calibrated map: {listed(names)}"


class Checksums(TypedDict):
    size: int
    sha256: str
    #: Lets a ZIP of stored files be laid out without reading them.
    crc32: int


def checksums(file: IO[bytes]) -> Checksums:
    """The file's checksums. Reads all of it, and then seeks back to its start."""
    file.seek(0)
    size, sha256, crc32 = 0, hashlib.sha256(), 0
    while chunk := file.read(CHUNK):
        size, crc32 = size + len(chunk), isal_zlib.crc32(chunk, crc32)
        sha256.update(chunk)
    file.seek(0)
    return Checksums(size=size, sha256=sha256.hexdigest(), crc32=crc32)

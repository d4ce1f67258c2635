"""Compressed ZIPs, written piece by piece to a file or a client."""

import itertools
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from functools import partial
from stat import S_IFREG
from typing import IO, Any

from django.http import StreamingHttpResponse
from django.utils import timezone
from isal import isal_zlib

from posiboard.core.replies import attachment
from posiboard.core.storage import open_stored

_CHUNK = 1 << 20

#: Bytes, the key of a stored file, or a function that makes bytes when their turn comes.
Content = bytes | str | Callable[[], bytes]
Entry = tuple[str, Content]
#: A path and its bytes. Each member is read to its end before the next is asked for.
Member = tuple[str, Iterable[bytes]]


def zip_response(name: str, entries: Iterable[Entry]) -> StreamingHttpResponse:
    """Stream a ZIP. The entries are listed first, so that sending needs no database."""
    pieces = _zipped([(path, chunks_of(content)) for path, content in entries])
    headers = {"Content-Type": "application/zip", "Cache-Control": "private, no-store", **attachment(name)}
    return StreamingHttpResponse(itertools.chain([next(pieces)], pieces), headers=headers)


def write_zip(target: IO[bytes], members: Generator[Member, None, Any]) -> None:
    # Closed also when the disk is full, as it may hold a transaction.
    with closing(members):
        for piece in _zipped(members):
            target.write(piece)


def chunks_of(content: Content | IO[bytes]) -> Iterator[bytes]:
    """An open file is closed at its end."""
    if isinstance(content, bytes):
        yield content
    elif callable(content):
        yield content()
    else:
        with open_stored(content) if isinstance(content, str) else content as file:
            yield from iter(partial(file.read, _CHUNK), b"")


def path_part(name: str) -> str:
    """A user's text as the name of one file or folder, on any system."""
    return re.sub(r"[^\w.-]+", "_", name)[-80:].strip(".") or "_"


def _zipped(members: Iterable[Member]) -> Iterator[bytes]:
    from stream_zip import ZIP_64, stream_zip  # It loads ciphers, which most processes never need.

    def compressor() -> Any:
        """ISA-L deflates logfiles three times as fast as zlib, to which `zipfile` is tied."""
        return isal_zlib.compressobj(level=1, wbits=-isal_zlib.MAX_WBITS)

    now = timezone.now()
    files = ((path, now, S_IFREG | 0o600, ZIP_64, chunks) for path, chunks in members)
    return iter(stream_zip(files, get_compressobj=compressor))

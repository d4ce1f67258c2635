"""What Django leaves out for request bodies: chunked ones, their time of arrival, and unread ones."""

import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime, timedelta
from tempfile import SpooledTemporaryFile
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.core.handlers.wsgi import LimitedStream
from django.http import HttpRequest
from django.utils import timezone

#: How long the request waited, unread, for a busy server.
KEPT_WAITING = "posiboard.kept_waiting"
_ARRIVED = "posiboard.arrived"
_CHUNK = 1 << 18
_LINGER_SECONDS = 30


def is_chunked(environ: WSGIEnvironment) -> bool:
    return "HTTP_TRANSFER_ENCODING" in environ and bool(environ.get("wsgi.input_terminated"))


def take_in_chunked(request: HttpRequest, most: int) -> None:
    """Give the body the length that Django needs to read it. Stops once it is past `most` bytes."""
    body = SpooledTemporaryFile(_CHUNK)  # noqa: SIM115  It goes with the request.
    while body.tell() <= most and (chunk := request.META["wsgi.input"].read(_CHUNK)):
        body.write(chunk)
    size = body.tell()
    body.seek(0)
    request.META["CONTENT_LENGTH"] = str(size)
    request._stream = LimitedStream(body, size)  # type: ignore[assignment, arg-type]


def was_cut_short(request: HttpRequest) -> bool:
    """Of a request that has been parsed. Django passes on the files that came before the cut."""
    plain: Any = getattr(request, "_request", request)  # Django REST framework wraps it.
    stream = plain._stream
    return isinstance(stream, LimitedStream) and stream._pos < stream.limit  # type: ignore[attr-defined]


def time_of_arrival(request: HttpRequest) -> datetime:
    """When the last byte of a parsed request came, leaving out any wait that was the server's doing."""
    arrived: datetime = request.META.get(_ARRIVED) or timezone.now()
    waited: timedelta = request.META.get(KEPT_WAITING, timedelta())
    return arrived - waited


class _Timed:
    def __init__(self, environ: WSGIEnvironment) -> None:
        self._environ, self._stream = environ, environ["wsgi.input"]

    def read(self, *size: int) -> bytes:
        return self._noted(self._stream.read(*size))

    def readline(self, *size: int) -> bytes:
        return self._noted(self._stream.readline(*size))

    def _noted(self, data: bytes) -> bytes:
        if data:
            self._environ[_ARRIVED] = timezone.now()
        return data


def noting_arrival(application: WSGIApplication) -> WSGIApplication:
    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        if environ["REQUEST_METHOD"] == "POST":
            environ["wsgi.input"] = _Timed(environ)
        return application(environ, start_response)

    return serve


def lingering(application: WSGIApplication) -> WSGIApplication:
    """After replying, read off what is left of a large body.

    Closing the connection on a client that is still sending would reset it, and lose the reply.
    """

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        length = environ.get("CONTENT_LENGTH", "")
        is_large = is_chunked(environ) or (length.isdecimal() and int(length) > _CHUNK)
        reply = application(environ, start_response)
        return _then_read_off(reply, environ) if is_large and environ.get("wsgi.input_terminated") else reply

    return serve


def _then_read_off(reply: Any, environ: WSGIEnvironment) -> Iterator[bytes]:
    with closing(reply):
        yield from reply
    until = time.monotonic() + _LINGER_SECONDS
    while time.monotonic() < until and environ["wsgi.input"].read(_CHUNK):
        pass

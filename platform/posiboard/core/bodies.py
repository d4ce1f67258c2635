"""Receives a request's body before Django sees the request, so that a slow client holds only a thread."""

import math
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import datetime
from tempfile import SpooledTemporaryFile
from typing import IO, Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.conf import settings
from django.http import HttpRequest
from django.urls import Resolver404, resolve
from django.utils import timezone

from posiboard.core.refusals import UnavailableError
from posiboard.core.storage import FULL_OR_DOWN
from posiboard_scoring.errors import InputError, TooLargeError
from posiboard_scoring.reading.findings import size_in_words

_ARRIVED, _FAULT = "posiboard.arrived", "posiboard.body_fault"
#: Room for the form fields and multipart framing around a file that is exactly at its limit.
_FRAMING = 100_000
_CHUNK, _MOST_IN_MEMORY = 1 << 17, 1 << 20
_DRAIN_SECONDS = 30


def receiving_bodies(application: WSGIApplication) -> WSGIApplication:
    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        length = math.inf if "HTTP_TRANSFER_ENCODING" in environ else _stated_length(environ)
        if not length:
            environ[_ARRIVED] = timezone.now()
            return application(environ, start_response)
        stream, most = environ["wsgi.input"], _limit_at(environ["PATH_INFO"]) + _FRAMING
        # A body past its limit is refused unread. A body larger than any team may send is left to its view,
        # which reads it after checking that the sender is an organizer.
        largest = max(settings.SUBMISSION_LIMIT, settings.TRIAL_POST_LIMIT) + _FRAMING
        if min(most, largest) < length < math.inf:
            return _reply_then_drain(application(environ, start_response), stream)
        with SpooledTemporaryFile(_MOST_IN_MEMORY) as body:
            is_whole = _receive(environ, body, length, most)
            reply = application(environ, start_response)
        return reply if is_whole else _reply_then_drain(reply, stream)

    return serve


def time_of_arrival(request: HttpRequest) -> datetime:
    """When the request's last byte came, however long it has since waited for the site."""
    arrived: datetime = request.META.get(_ARRIVED) or timezone.now()
    return arrived


def body_fault(request: HttpRequest, view: Any) -> InputError | None:
    """The reason to refuse the request's body for this view, if there is one."""
    if _stated_length(request.META) > (limit := _limit_of(view)) + _FRAMING:
        return TooLargeError(f"The upload is over the limit of {size_in_words(limit)}.")
    fault: InputError | None = request.META.get(_FAULT)
    return fault


def stated_size(request: HttpRequest) -> int:
    """A lower bound on the bytes of the uploaded files, known before the body is parsed."""
    return max(_stated_length(request.META) - _FRAMING, 0)


def _stated_length(environ: WSGIEnvironment) -> int:
    stated = str(environ.get("CONTENT_LENGTH", ""))
    return int(stated) if stated.isdecimal() else 0


def _limit_of(view: Any) -> int:
    setting = getattr(getattr(view, "cls", view), "body_limit_setting", "DATA_UPLOAD_MAX_MEMORY_SIZE")
    return int(getattr(settings, setting))


def _limit_at(path: str) -> int:
    try:
        return _limit_of(resolve(path).func)
    except Resolver404:
        return _limit_of(None)


def _receive(environ: WSGIEnvironment, body: IO[bytes], length: float, most: int) -> bool:
    """Puts `body` in the place of the request's stream. Returns whether the stream was read to its end."""
    stream, size = environ["wsgi.input"], 0
    try:
        while size < min(length, most + 1) and (chunk := stream.read(min(_CHUNK, length - size))):
            size += body.write(chunk)
        body.seek(0)
    except OSError:
        environ[_FAULT] = UnavailableError(FULL_OR_DOWN)
        size = 0
    else:
        if size < length < math.inf:
            environ[_FAULT] = InputError("The upload was cut short. Send it again.")
    # Django reads a chunked body only if it is given a length.
    environ.update({"wsgi.input": body, "CONTENT_LENGTH": str(size), _ARRIVED: timezone.now()})
    return size <= most and _FAULT not in environ


def _reply_then_drain(reply: Any, stream: IO[bytes]) -> Iterator[bytes]:
    """Send the reply, then read the rest of the request. Closing early would reset the connection."""
    with closing(reply):
        yield from reply
    until = time.monotonic() + _DRAIN_SECONDS
    while time.monotonic() < until and stream.read(_CHUNK):
        pass

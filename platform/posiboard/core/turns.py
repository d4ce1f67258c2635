"""Lets a few requests work at a time, while many more wait for slow clients.

Each request has a thread until its last byte. If these were as few as the database connections, a handful
of downloads would stop the site. So there are many threads, and they take turns at everything but waiting.
"""

import threading
import time
from collections import deque
from collections.abc import Iterable
from datetime import timedelta
from functools import cache
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from django.db import connection

from posiboard.core.bodies import KEPT_WAITING, is_chunked

#: In each web process. The pool of database connections is a little larger than the turns.
THREADS, TURNS = 64, 8
#: A body of up to this size comes at once with its headers.
_SMALL_BODY = 16_384


class _Turns:
    """A semaphore that serves in order of arrival, so that under load no request waits for ever."""

    def __init__(self, count: int) -> None:
        self._free = count
        self._waiting: deque[threading.Lock] = deque()
        self._changing = threading.Lock()

    def take(self) -> None:
        with self._changing:
            if self._free:
                self._free -= 1
                return
            called = threading.Lock()
            called.acquire()
            self._waiting.append(called)
        called.acquire()

    def give(self) -> None:
        with self._changing:
            if self._waiting:
                self._waiting.popleft().release()
            else:
                self._free += 1


class _Body:
    """Gives up its request's turn and connection from the first read until the last."""

    def __init__(self, stream: Any, length: float, turns: _Turns) -> None:
        self._stream = stream
        self._left = length
        self._turns = turns
        self.has_turn = True

    def read(self, *size: int) -> bytes:
        return self._receive(self._stream.read, size)

    def readline(self, *size: int) -> bytes:
        return self._receive(self._stream.readline, size)

    def _receive(self, read: Any, size: tuple[int, ...]) -> bytes:
        # A transaction keeps its turn, as those that have one may be waiting for its locks.
        if self.has_turn and self._left > 0 and not connection.in_atomic_block:
            _return_connection()
            self.has_turn = False
            self._turns.give()
        data: bytes = read(*size)
        self._left = self._left - len(data) if data else 0
        if not self.has_turn and self._left <= 0:
            self._turns.take()
            self.has_turn = True
        return data


@cache
def _is_pooled() -> bool:
    """On SQLite each thread keeps a connection of its own."""
    return connection.vendor != "sqlite"


def _return_connection() -> None:
    if _is_pooled():
        connection.close()


def taking_turns(application: WSGIApplication) -> WSGIApplication:
    turns = _Turns(TURNS)

    def serve(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        stream, stated = environ["wsgi.input"], environ.get("CONTENT_LENGTH", "")
        length = float("inf") if is_chunked(environ) else int(stated) if stated.isdecimal() else 0
        body = _Body(stream, length, turns)
        if length > _SMALL_BODY:
            environ["wsgi.input"] = body
        asked = time.monotonic()
        turns.take()
        environ[KEPT_WAITING] = timedelta(seconds=time.monotonic() - asked)
        try:
            reply = application(environ, start_response)
            # Django would keep the connection until the client has the whole reply.
            _return_connection()
            return reply
        finally:
            environ["wsgi.input"] = stream
            if body.has_turn:
                turns.give()

    return serve

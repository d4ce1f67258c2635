"""Answers readers of a leaderboard from stored replies, with one query and no other middleware.

A reply is stored as it left the whole stack, security headers included. It is used again only while its
phase and its reader are in the state that they had before the reply was made, and no phase of its
competition has since opened, closed or been revealed.
"""

import re
import threading
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotModified
from django.utils import timezone

from posiboard.leaderboard.readers import Queries, Reader
from posiboard.leaderboard.replies import BoardReply, is_known_to

_MOST_REPLIES, _MOST_BYTES = 2000, 24_000_000
_BOARD_PATH = re.compile(r"(?:/api/v1)?/competitions/([\w-]+)(?:/phases)?/([\w-]+)/leaderboard")
_OF_THE_BODY = ("Content-Length", "Content-Type")

#: Scheme, host, path and the reader's name. The first two were checked on the way to the stored reply.
_Address = tuple[str | None, str | None, str, Hashable]


@dataclass(frozen=True)
class _Stored:
    reader: Reader
    until: datetime | None
    content: bytes
    headers: dict[str, str]

    def is_current(self, reader: Reader) -> bool:
        return reader == self.reader and (self.until is None or timezone.now() < self.until)

    def reply(self, request: HttpRequest) -> HttpResponse:
        if is_known_to(request, self.headers["ETag"]):
            kept = {name: value for name, value in self.headers.items() if name not in _OF_THE_BODY}
            return HttpResponseNotModified(headers=kept)
        return HttpResponse(self.content, headers=self.headers)


class StoredBoardMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self._stored: dict[_Address, _Stored] = {}
        self._queries: dict[tuple[str, str], Queries] = {}
        self._storing = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        slugs = _BOARD_PATH.match(request.path_info)
        if not slugs or request.method != "GET" or request.META.get("QUERY_STRING"):
            return self.get_response(request)
        board, reader, started = (slugs[1], slugs[2]), None, timezone.now()
        # It is for the view to say that the database is down.
        with suppress(Error):
            if (known := self._queries.get(board)) and (reader := Reader.of(request, known)):
                stored = self._stored.get(_address(request, reader))
                if stored and stored.is_current(reader):
                    return stored.reply(request)
            # The names may have passed to another board, which changes the version of the one that had them.
            reader, earlier = None, reader
            if queries := Queries.of(*board):
                self._queries[board] = queries
                reader = earlier if queries == known else Reader.of(request, queries)
        response = self.get_response(request)
        if reader is None:
            return response
        # A page with a form sends the CSRF cookie again, unchanged.
        sets_cookie = any(request.COOKIES.get(name) != each.value for name, each in response.cookies.items())
        if (
            isinstance(response, BoardReply)
            and not sets_cookie
            and not (response.cookies and reader.is_shared)
        ):
            until = min((moment for moment in response.changes if moment >= started), default=None)
            self._store(
                _address(request, reader), _Stored(reader, until, response.content, dict(response.headers))
            )
        return response

    def _store(self, address: _Address, stored: _Stored) -> None:
        with self._storing:
            self._stored.pop(address, None)
            self._stored[address] = stored
            size = sum(len(each.content) for each in self._stored.values())
            while len(self._stored) > _MOST_REPLIES or size > _MOST_BYTES:
                size -= len(self._stored.pop(next(iter(self._stored))).content)


def _address(request: HttpRequest, reader: Reader) -> _Address:
    return request.scheme, request.META.get("HTTP_HOST"), request.path_info, reader.name

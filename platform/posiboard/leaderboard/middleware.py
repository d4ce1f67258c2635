"""Answers anonymous readers of a leaderboard from stored replies, with one query and no other middleware.

A reply is stored as it left the whole stack, security headers included. It is used again only while its
phase's row is as it was before the reply was made, and no phase of its competition has since opened, closed
or been revealed.
"""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import Error, connection
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotModified
from django.urls import Resolver404, resolve
from django.utils import timezone

from posiboard.leaderboard.replies import BoardReply, is_known_to

_MOST_REPLIES, _MOST_BYTES = 500, 32_000_000
_OF_THE_BODY = ("Content-Length", "Content-Type")
_STAMP = """
    SELECT p.id, p.results_version, p.kind, p.results, p.reveals, p.tries, c.published, c.truth_released
    FROM competitions_phase p JOIN competitions_competition c ON c.id = p.competition_id
    WHERE c.slug = %s AND p.slug = %s
"""

#: Scheme, host and path. The first two were checked on the way to the stored reply.
_Address = tuple[str | None, str | None, str]


@dataclass(frozen=True)
class _Stored:
    slugs: tuple[str, str]
    stamp: object
    until: datetime | None
    content: bytes
    headers: dict[str, str]

    def reply(self, request: HttpRequest) -> HttpResponse:
        if is_known_to(request, self.headers["ETag"]):
            kept = {name: value for name, value in self.headers.items() if name not in _OF_THE_BODY}
            return HttpResponseNotModified(headers=kept)
        return HttpResponse(self.content, headers=self.headers)


class StoredBoardMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self._stored: dict[_Address, _Stored] = {}
        self._storing = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if "/leaderboard" not in request.path_info or not _is_plain(request):
            return self.get_response(request)
        address = (request.scheme, request.META.get("HTTP_HOST"), request.path_info)
        stored, started = self._stored.get(address), timezone.now()
        slugs = stored.slugs if stored else _slugs_in(request.path_info)
        if slugs is None or (stamp := _stamp(slugs)) is None:
            return self.get_response(request)
        if stored and stored.stamp == stamp and (stored.until is None or started < stored.until):
            return stored.reply(request)
        response = self.get_response(request)
        if isinstance(response, BoardReply) and response.is_current and not response.cookies:
            until = min((moment for moment in response.changes if moment >= started), default=None)
            self._store(address, _Stored(slugs, stamp, until, response.content, dict(response.headers)))
        return response

    def _store(self, address: _Address, stored: _Stored) -> None:
        with self._storing:
            self._stored.pop(address, None)
            self._stored[address] = stored
            size = sum(len(each.content) for each in self._stored.values())
            while len(self._stored) > _MOST_REPLIES or size > _MOST_BYTES:
                size -= len(self._stored.pop(next(iter(self._stored))).content)


def _is_plain(request: HttpRequest) -> bool:
    """Whether the reply is that which any anonymous reader gets."""
    meta = request.META
    cookies = meta.get("HTTP_COOKIE", "")
    personal = (
        meta.get("HTTP_AUTHORIZATION") or settings.SESSION_COOKIE_NAME in cookies or "messages" in cookies
    )
    return request.method == "GET" and not personal and not meta.get("QUERY_STRING")


def _slugs_in(path: str) -> tuple[str, str] | None:
    try:
        match = resolve(path)
    except Resolver404:
        return None
    names = match.kwargs
    return (names["slug"], names["phase"]) if match.app_name == "leaderboard" and "phase" in names else None


def _stamp(slugs: tuple[str, str]) -> object:
    """None where the view must say what is wrong."""
    try:
        with connection.cursor() as cursor:
            cursor.execute(_STAMP, slugs)
            return cursor.fetchone()
    except Error:
        return None

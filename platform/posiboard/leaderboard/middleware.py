"""Answers anonymous readers of a leaderboard from stored replies, with one query and no other middleware.

A reply is stored as it left the whole stack, security headers included. It is used again only while its
phase has the results version that it had before the reply was made, and no phase of its competition has
since opened, closed or been revealed.
"""

import re
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.db import Error
from django.http import HttpRequest, HttpResponse, HttpResponseBase, HttpResponseNotModified
from django.utils import timezone

from posiboard.competitions.models import Phase
from posiboard.leaderboard.replies import BoardReply, is_known_to
from posiboard.leaderboard.versions import ResultsVersions

_MOST_REPLIES, _MOST_BYTES = 500, 32_000_000
_BOARD_PATH = re.compile(r"(?:/api/v1)?/competitions/([\w-]+)(?:/phases)?/([\w-]+)/leaderboard")
_OF_THE_BODY = ("Content-Length", "Content-Type")

#: Scheme, host and path. The first two were checked on the way to the stored reply.
_Address = tuple[str | None, str | None, str]


@dataclass(frozen=True)
class _Stored:
    phase_id: int
    results_version: int
    until: datetime | None
    content: bytes
    headers: dict[str, str]

    def is_current(self, versions: ResultsVersions) -> bool:
        unchanged = versions.of(self.phase_id) == self.results_version
        return unchanged and (self.until is None or timezone.now() < self.until)

    def reply(self, request: HttpRequest) -> HttpResponse:
        if is_known_to(request, self.headers["ETag"]):
            kept = {name: value for name, value in self.headers.items() if name not in _OF_THE_BODY}
            return HttpResponseNotModified(headers=kept)
        return HttpResponse(self.content, headers=self.headers)


class StoredBoardMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self._stored: dict[_Address, _Stored] = {}
        self._versions = ResultsVersions()
        self._storing = threading.Lock()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if not (slugs := _BOARD_PATH.match(request.path_info)) or not _is_plain(request):
            return self.get_response(request)
        address = (request.scheme, request.META.get("HTTP_HOST"), request.path_info)
        stored, started, version = self._stored.get(address), timezone.now(), None
        # It is for the view to say that the database is down.
        with suppress(Error):
            if stored and stored.is_current(self._versions):
                return stored.reply(request)
            phases = Phase.objects.filter(competition__slug=slugs[1], slug=slugs[2])
            version = phases.values_list("pk", "results_version").first()
        response = self.get_response(request)
        if version and isinstance(response, BoardReply) and response.is_current and not response.cookies:
            until = min((moment for moment in response.changes if moment >= started), default=None)
            self._store(address, _Stored(*version, until, response.content, dict(response.headers)))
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

"""The one query behind a stored reply: the board's version, and all about its reader that the reply shows.

It is plain SQL, as the ORM would take ten times as long as the reply.
"""

import re
import threading
from collections.abc import Hashable, Sequence
from functools import cached_property, lru_cache
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple, Self, cast

from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.db import DEFAULT_DB_ALIAS, Error, connection, connections
from django.http import HttpRequest
from django.utils import timezone

from posiboard.accounts.models import Token
from posiboard.competitions.models import Phase

if TYPE_CHECKING:
    from posiboard.core.postgresql.base import DatabaseWrapper

_TOKEN = re.compile(r"Token ([\w-]+)", re.ASCII)
_KEY = re.compile(r"[a-z0-9]{32}")


class Queries(NamedTuple):
    """For one board. They look rows up by key, as PostgreSQL takes longer to plan a join than to run it."""

    anonymous: str
    with_token: str
    signed_in: str

    @classmethod
    def of(cls, competition: str, phase: str) -> Self | None:
        named = Phase.objects.filter(competition__slug=competition, slug=phase)
        if not (row := named.values_list("pk", "competition", "kind").first()):
            return None
        pk, owner, kind = row
        # An open phase's board also shows the finals' teams.
        finals = (
            "(SELECT SUM(results_version) FROM competitions_phase "
            f"WHERE competition_id = {owner} AND kind = 'final')"
            if kind == Phase.Kind.OPEN
            else "0"
        )
        version = f"(SELECT results_version FROM competitions_phase WHERE id = {pk})"
        organizes = f"""EXISTS (
            SELECT 1 FROM competitions_competition_organizers
            WHERE competition_id = {owner} AND user_id = u.id
        )"""
        team = f"""(
            SELECT (SELECT CAST(id AS TEXT) || status FROM competitions_team WHERE id = m.team_id)
            FROM competitions_membership m
            WHERE user_id = u.id AND competition_id = {owner} AND "left" IS NULL
        )"""
        session = "(SELECT session_data FROM django_session WHERE session_key = %s AND expire_date > %s)"
        holder = "(SELECT user_id FROM accounts_token WHERE digest = %s)"
        board = f"{pk}, {version}, {finals}"
        return cls(
            f"SELECT id, results_version, {finals} FROM competitions_phase WHERE id = {pk}",
            f"SELECT {organizes}, {board} FROM accounts_user u WHERE id = {holder} AND is_active",
            f"SELECT {session}, {organizes}, {team}, {board}, u.* FROM accounts_user u WHERE id = %s",
        )


class Reader(NamedTuple):
    #: A cache key. Readers with the same one may be given the same reply.
    name: Hashable
    #: The reply holds while this stays the same.
    state: tuple[Any, ...]
    #: Whether many people share this key.
    is_shared: bool = True

    @classmethod
    def of(cls, request: HttpRequest, queries: Queries) -> Self | None:
        """Identify a request's reader. None if the credentials need a closer look."""
        authorization, cookies = request.META.get("HTTP_AUTHORIZATION"), request.COOKIES
        session = cookies.get(settings.SESSION_COOKIE_NAME)
        if "messages" in cookies or (authorization and session is not None):
            return None
        if authorization:
            token = _TOKEN.fullmatch(authorization)
            state = _ask(queries.with_token, Token.digest_of(token[1])) if token else None
            return cls(("token", state[0]), state) if state else None
        if session is None:
            return cls(None, state) if (state := _ask(queries.anonymous)) else None
        # Rounded up, so that a browser's requests that come together can share a query.
        now = connection.ops.adapt_datetimefield_value(timezone.now().replace(microsecond=999_999))
        state = _ask(queries.signed_in, session, now, _user_of(session)) if _KEY.fullmatch(session) else None
        # A page holds a form, and so the secret of this browser's CSRF cookie.
        name = session, cookies.get(settings.CSRF_COOKIE_NAME)
        return cls(name, state, False) if state and state[0] else None


@lru_cache(maxsize=4096)
def _user_of(session_key: str) -> int:
    """The id of a session's user, or 0. It can be cached, since signing in gives a session a new key."""
    return int(import_module(settings.SESSION_ENGINE).SessionStore(session_key).get(SESSION_KEY, 0))


def _ask(query: str, *values: Any) -> tuple[Any, ...] | None:
    own = connections[DEFAULT_DB_ALIAS]
    if own.connection is None and own.vendor == "postgresql":
        return _shared.ask(query, values)
    with own.cursor() as cursor:
        cursor.execute(query, values or None)
        row: tuple[Any, ...] | None = cursor.fetchone()
    return row


class _SharedConnection:
    """One connection for all threads. Taking one from the pool and returning it costs more than the reply."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._queries_begun = 0
        #: The latest query's number, what it asked, and its row.
        self._latest: tuple[int, object, tuple[Any, ...] | None] = (0, None, None)

    @cached_property
    def _database(self) -> "DatabaseWrapper":
        database = cast("DatabaseWrapper", connections.create_connection(DEFAULT_DB_ALIAS))
        database.inc_thread_sharing()
        return database

    def ask(self, query: str, values: Sequence[Any]) -> tuple[Any, ...] | None:
        begun_before = self._queries_begun
        with self._lock:
            # The same query, begun after this reader came, is as fresh as one of its own would be.
            number, asked, row = self._latest
            if number > begun_before and asked == (query, values):
                return row
            self._queries_begun += 1
            try:
                row = self._database.first_row(query, values)
            except Error:
                self._database.close()
                raise
            self._latest = (self._queries_begun, (query, values), row)
            return row


_shared = _SharedConnection()

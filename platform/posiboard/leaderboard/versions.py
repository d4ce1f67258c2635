"""The one query behind a stored reply. The ORM, or a turn at the pool, would take longer than the reply."""

import threading

from django.db import DEFAULT_DB_ALIAS, Error, connections
from django.db.backends.base.base import BaseDatabaseWrapper


class ResultsVersions:
    """Asks through the thread's connection if that is open, and else through one that all threads share."""

    def __init__(self) -> None:
        self._shared = connections.create_connection(DEFAULT_DB_ALIAS)
        self._shared.inc_thread_sharing()
        self._turn = threading.Lock()
        self._queries_begun = 0
        #: The number of the latest query on the shared connection, its phase, and what it found.
        self._latest: tuple[int, int, int | None] = (0, 0, None)

    def of(self, phase_id: int) -> int | None:
        own = connections[DEFAULT_DB_ALIAS]
        if own.connection is not None or own.vendor == "sqlite":
            return _ask(own, phase_id)
        begun_before = self._queries_begun
        with self._turn:
            # A query that began after this reader came is as fresh as one of its own would be.
            number, phase, version = self._latest
            if number > begun_before and phase == phase_id:
                return version
            self._queries_begun += 1
            try:
                version = _ask(self._shared, phase_id)
            except Error:
                self._shared.close()
                raise
            self._latest = (self._queries_begun, phase_id, version)
            return version


def _ask(connection: BaseDatabaseWrapper, phase_id: int) -> int | None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT results_version FROM competitions_phase WHERE id = %s", [phase_id])
        row = cursor.fetchone()
    return row[0] if row else None

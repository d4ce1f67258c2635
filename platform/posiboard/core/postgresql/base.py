import select
from collections.abc import Sequence
from typing import Any
from weakref import WeakSet

import psycopg
from django.db.backends.postgresql import base

#: The server gives up on a client that has vanished, or its locks would be held for hours. These are set
#: after connecting, since PgBouncer refuses them as startup options.
_KEEPALIVES = "SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3"
_is_set_up = WeakSet[Any]()


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Passes over pooled connections that have been closed from the other end.

        The pool's own check costs each request a round trip, and sleeps ever longer after each dead one.
        """
        while _has_hung_up(connection := super().get_new_connection(conn_params)) and self.pool:
            connection.close()
            self.pool.putconn(connection)
        if self.pool and connection not in _is_set_up:
            try:
                _set_up(connection)
            except BaseException:
                self.pool.putconn(connection)
                raise
            _is_set_up.add(connection)
        return connection

    def first_row(self, query: str, values: Sequence[Any]) -> tuple[Any, ...] | None:
        """Runs a frequent query as a prepared statement, which Django's cursors never do."""
        self.ensure_connection()
        with self.wrap_database_errors, psycopg.Cursor(self.connection) as cursor:
            row: tuple[Any, ...] | None = cursor.execute(query, values).fetchone()
        return row


def _set_up(connection: Any) -> None:
    connection.execute(_KEEPALIVES)
    # PgBouncer may give each query to another server process, which lacks the plan. It makes up a process id.
    is_direct = connection.execute("SELECT pg_backend_pid()").fetchone() == (connection.info.backend_pid,)
    connection.prepare_threshold = 0 if is_direct else None


def _has_hung_up(connection: Any) -> bool:
    """Whether the server has closed an idle connection, which is the only reason for it to be readable."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))

import select
from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any

    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        """Passes over pooled connections that have been closed from the other end.

        The pool's own check costs each request a round trip, and sleeps ever longer after each dead one.
        """
        while _has_hung_up(connection := super().get_new_connection(conn_params)) and self.pool:
            connection.close()
            self.pool.putconn(connection)
        return connection


def _has_hung_up(connection: Any) -> bool:
    """The server has nothing else to say on an idle connection."""
    poll = select.poll()
    poll.register(connection.fileno(), select.POLLIN)
    return bool(poll.poll(0))

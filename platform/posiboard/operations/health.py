"""Whether the site can take a submission. That needs its database and storage, but no broker or worker."""

import threading
import time

from django.db import DatabaseError, InterfaceError

from posiboard.core.models import Job
from posiboard.core.refusals import UnavailableError
from posiboard.core.storage import delete_stored, store

#: Anyone may ask, so storage is tried no more often than this.
FRESH_SECONDS = 2.0
_TRIAL_FILE = bytes(65_536)


class _StorageProbe:
    def __init__(self) -> None:
        self._probing = threading.Lock()
        self._works: bool | None = None
        self._until = 0.0

    def works(self) -> bool:
        # Silent storage holds up one thread, while the others give the last answer.
        if self._probing.acquire(blocking=self._works is None):
            try:
                if time.monotonic() >= self._until:
                    self._works, self._until = _can_store(), time.monotonic() + FRESH_SECONDS
            finally:
                self._probing.release()
        return bool(self._works)


def _can_store() -> bool:
    try:
        delete_stored(store("health", _TRIAL_FILE))
    except UnavailableError:
        return False
    return True


storage_works = _StorageProbe().works


def database_works() -> bool:
    try:
        # It changes no row, but a database that has become read-only refuses it.
        Job.objects.filter(pk=0).update(attempts=0)
    except (DatabaseError, InterfaceError):
        return False
    return True

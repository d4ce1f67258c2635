import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from posiboard.leaderboard import versions


def test_readers_that_come_during_a_query_share_the_next_one_and_not_that(monkeypatch):
    shared = versions.ResultsVersions()
    asking, answering, answers = threading.Event(), threading.Event(), iter(range(1, 10))

    def ask(connection, phase_id):
        asking.set()
        answering.wait()
        return next(answers)

    monkeypatch.setattr(versions, "_ask", ask)
    monkeypatch.setattr(
        versions, "connections", {"default": SimpleNamespace(connection=None, vendor="postgresql")}
    )
    with ThreadPoolExecutor(5) as readers:
        first = readers.submit(shared.of, 1)
        asking.wait()
        later = [readers.submit(shared.of, 1) for _ in range(4)]
        time.sleep(0.5)
        answering.set()
    assert (first.result(), [each.result() for each in later]) == (1, [2, 2, 2, 2])
    assert shared.of(1) == 3

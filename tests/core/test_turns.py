import io
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from types import SimpleNamespace

from django.utils import timezone

from posiboard.core import turns
from posiboard.core.bodies import noting_arrival, time_of_arrival


def test_the_wait_for_a_busy_server_does_not_count_against_a_deadline(monkeypatch):
    monkeypatch.setattr(turns, "TURNS", 1)
    monkeypatch.setattr(turns, "_return_connection", lambda: None)
    busy, freed = threading.Event(), threading.Event()

    def application(environ, start_response):
        environ["wsgi.input"].read()
        arrival = time_of_arrival(SimpleNamespace(META=environ))
        busy.set()
        freed.wait()
        return arrival

    serve = noting_arrival(turns.taking_turns(application))
    requests = [{"REQUEST_METHOD": "POST", "wsgi.input": io.BytesIO(b"estimates")} for _ in range(2)]
    with ThreadPoolExecutor(2) as threads:
        threads.submit(serve, requests[0], None)
        busy.wait()
        kept_waiting = threads.submit(serve, requests[1], None)
        freed.wait(2)
        deadline = timezone.now() - timedelta(seconds=0.5)
        freed.set()
    assert kept_waiting.result() < deadline

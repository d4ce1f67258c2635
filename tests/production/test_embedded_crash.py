"""kill -9 on the embedded site, with submissions queued and one being scored."""

import signal
import socket
import subprocess

import pytest

from tests.support.operating import Walks, family_of, is_gone, query
from tests.support.running import Site, eventually, kill_family


def queue_one(walks):
    """With a broker set, `serve` runs no worker. This one is a port of ours that refuses every call."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        walks.site.environment["POSIBOARD_BROKER_URL"] = f"redis://127.0.0.1:{closed.getsockname()[1]}"
        with walks.site.serving():
            submission = walks.upload()
    del walks.site.environment["POSIBOARD_BROKER_URL"]
    return submission


@pytest.mark.parametrize("kill", [kill_family, subprocess.Popen.kill], ids=["whole family", "parent alone"])
def test_a_restart_scores_each_submission_exactly_once(tmp_path, kill):
    walks = Walks(Site(tmp_path, DATABASE_URL=""), teams=4)
    first = queue_one(walks)
    with walks.each_scored_once():
        with walks.held_up(first), walks.site.serving() as server:
            walks.wait_for("scoring", first)
            queued = [walks.upload() for _ in range(3)]
            assert {walks.status(each) for each in queued} == {"queued"}
            family = family_of(server)
            # The web server, and the worker with its monitor and a process for each lane but that of mail.
            assert len(family) == 5
            kill(server)
            eventually(lambda: all(map(is_gone, family)))
        with walks.site.serving():
            walks.wait_for("scored", first, *queued)
            assert [row["score"] for row in walks.board()["rows"]] == [1, 2, 3, 4]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT], ids=["SIGTERM", "Ctrl+C"])
def test_the_site_stops_quietly_and_leaves_no_process(tmp_path, number):
    walks = Walks(Site(tmp_path, DATABASE_URL=""), teams=1)
    with walks.site.serving() as server:
        walks.wait_for("scored", walks.upload())
        eventually(lambda: len(query(walks.site, "SELECT 1 FROM core_heartbeat")) == 3)
        family = family_of(server)
        # A terminal sends its Ctrl+C to them all.
        for process in [server, *family] if number == signal.SIGINT else [server]:
            process.send_signal(number)
        assert server.wait(60) == 0
    assert all(map(is_gone, family))
    assert len(walks.site.log.read_text().splitlines()) == 3, walks.site.log.read_text()

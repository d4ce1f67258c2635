"""Against a small server of the test's own, which can misbehave."""

import hashlib
import threading
from contextlib import contextmanager
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from posiboard.client.downloading import RemoteFile, fetch
from posiboard.client.site import Site
from posiboard_scoring.errors import InputError

CONTENT = bytes(range(256)) * 40
FILE = RemoteFile("training/walk.txt", len(CONTENT), hashlib.sha256(CONTENT).hexdigest(), "/walk.txt")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.seen.append(self.headers)
        start = int(self.headers.get("Range", "bytes=0-")[6:-1]) if server.ranges else 0
        self.send_response(302 if server.moved_to else 206 if start else 200)
        self.send_header("Location", server.moved_to)
        self.send_header("Content-Length", len(server.content) - start)
        self.end_headers()
        self.wfile.write(server.content[start:][: server.breaks_after])

    def log_message(self, *_):
        pass


@contextmanager
def serving(content=CONTENT, ranges=True, breaks_after=None, moved_to=""):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        vars(server).update(content=content, ranges=ranges, breaks_after=breaks_after, moved_to=moved_to)
        server.seen, server.address = [], f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            with Site(server.address, "secret", retry_delay=0) as site:
                yield server, site
        finally:
            server.shutdown()


def test_a_download_resumes_within_a_run_and_in_the_next(tmp_path):
    with serving(breaks_after=2000) as (server, site):
        with pytest.raises(InputError, match="No answer"):
            fetch(site, FILE, tmp_path)
        assert not (tmp_path / FILE.path).exists()
        progress = []
        assert fetch(site, FILE, tmp_path, progress.append)
        assert not fetch(site, FILE, tmp_path)
    assert [each["Range"] for each in server.seen] == [None, *(f"bytes={2000 * n}-" for n in range(1, 6))]
    assert progress == [10_000, len(CONTENT)]
    assert [(path.name, path.read_bytes()) for path in (tmp_path / "training").iterdir()] == [
        ("walk.txt", CONTENT)
    ]


@pytest.mark.parametrize("ranges", [True, False])
@pytest.mark.parametrize("name", ["walk.txt", ".walk.txt.part"])
@pytest.mark.parametrize("stale", [b"older", 2 * CONTENT], ids=["shorter", "longer"])
def test_what_is_left_of_another_version_is_replaced(tmp_path, ranges, name, stale):
    (tmp_path / "training").mkdir()
    (tmp_path / "training" / name).write_bytes(stale)
    with serving(ranges=ranges) as (_, site):
        fetch(site, FILE, tmp_path)
    assert (tmp_path / FILE.path).read_bytes() == CONTENT


def test_a_file_with_the_wrong_checksum_is_not_kept(tmp_path):
    with serving(CONTENT[::-1]) as (_, site), pytest.raises(InputError, match="checksum"):
        fetch(site, FILE, tmp_path)
    assert not list((tmp_path / "training").iterdir())


@pytest.mark.parametrize("path", ["../out.txt", "{outside}/out.txt", "a/../../out.txt", "link/out.txt", ""])
def test_nothing_is_written_outside_the_folder(tmp_path, path):
    folder = tmp_path / "folder"
    folder.mkdir()
    (folder / "link").symlink_to(tmp_path)
    with serving() as (_, site), pytest.raises(InputError, match="outside"):
        fetch(site, replace(FILE, path=path.format(outside=tmp_path)), folder)
    assert list(tmp_path.iterdir()) == [folder]


def test_the_token_goes_to_no_other_server(tmp_path):
    with serving() as (other, _), serving(moved_to=f"{other.address}/walk.txt") as (own, site):
        fetch(site, FILE, tmp_path / "redirected")
        fetch(site, replace(FILE, url=f"{other.address}/walk.txt"), tmp_path / "listed")
    assert [each["Authorization"] for each in own.seen + other.seen] == ["Token secret", None, None]


def test_another_kind_of_site_is_named_as_such():
    with serving(b"<html>") as (_, site), pytest.raises(InputError, match="as a Posiboard site"):
        site.competition("walks")

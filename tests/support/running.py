"""A real site in processes of its own, on loopback."""

import hashlib
import os
import socket
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import urlsplit

import httpx
import psutil
import psycopg

from tests.support.walks import logfile_text

BUNDLE_TOML = """slug = "walks"
title = "Made-up walks"

[[phases]]
slug = "final"
kind = "final"
results = "live"
opens = 2020-01-01T00:00:00Z
"""


def write_bundle(folder, toml=BUNDLE_TOML):
    files = {"training/survey.txt": logfile_text(9), "competition.toml": toml.encode()}
    files |= {f"evaluation/logfile0{walk}.txt": logfile_text(walk) for walk in (1, 2)}
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder


def free_ports(count):
    with ExitStack() as held:
        listeners = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in listeners]


def free_port():
    return free_ports(1)[0]


def new_database(server_url, name):
    """The URL of this database on that PostgreSQL server. It is made unless it exists."""
    with psycopg.connect(server_url, autocommit=True) as server, suppress(psycopg.errors.DuplicateDatabase):
        server.execute(f"CREATE DATABASE {name}")
    return urlsplit(server_url)._replace(path=name).geturl()


def eventually(condition, seconds=60):
    """The first true value of `condition`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not so after {seconds} s"
        time.sleep(0.05)
    return value


def kill_family(process):
    """kill -9 for a process that we started, and for its descendants."""
    if process.poll() is None:
        parent = psutil.Process(process.pid)
        for member in [parent, *parent.children(recursive=True)]:
            try:
                member.kill()
            except psutil.NoSuchProcess:
                continue
    process.wait()


class Site:
    """A data folder and the commands that run on it. `variables` are further POSIBOARD_* settings.

    When the suite runs on PostgreSQL, each folder gets a database there, unless DATABASE_URL is "".
    """

    def __init__(self, folder, command=(sys.executable, "-m", "posiboard"), **variables):
        self.folder = folder
        self.command = command
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "output.log"
        folder.mkdir(parents=True, exist_ok=True)
        if "DATABASE_URL" not in variables and (server := os.environ.get("POSIBOARD_TEST_DATABASE_URL")):
            digest = hashlib.sha256(f"{os.getpid()} {folder}".encode()).hexdigest()
            variables["DATABASE_URL"] = new_database(server, f"site_{digest[:20]}")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("POSIBOARD_", "DJANGO_"))
        }
        self.variables = {"DATA_DIR": folder / "data", **variables}
        own = {f"POSIBOARD_{name}": str(value) for name, value in self.variables.items()}
        self.environment = inherited | own | {"PYTHONUNBUFFERED": "1"}

    def run(self, *arguments, check=True):
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment, cwd=self.folder, capture_output=True, text=True, timeout=600
        )
        assert not check or done.returncode == 0, done.stderr
        return done

    def add_team(self, slug, name):
        """Its token."""
        return self.run("team", "add", slug, name).stdout.splitlines()[-1]

    @contextmanager
    def running(self, *arguments):
        with self.log.open("a") as log:
            command = [*self.command, *map(str, arguments)]
            process = subprocess.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)
        try:
            yield process
        finally:
            kill_family(process)

    @contextmanager
    def serving(self, *options, command="serve"):
        # The processes of a server that was just killed may hold the port a moment longer than their parent.
        eventually(self._port_is_free, 120)
        with self.running(command, "--port", self.port, *options) as process:
            eventually(lambda: self._answers() or process.poll() is not None, 120)
            assert process.poll() is None, self.log.read_text()
            yield process

    def client(self, token=None):
        headers = {"Authorization": f"Token {token}"} if token else {}
        return httpx.Client(base_url=self.url, headers=headers, timeout=60, trust_env=False)

    def _port_is_free(self):
        try:
            socket.create_server(("127.0.0.1", self.port)).close()
        except OSError:
            return False
        return True

    def _answers(self):
        try:
            with self.client() as client:
                return client.get("/healthz").status_code == 200
        except httpx.TransportError:
            return False

"""The shape of the largest competition so far, on the embedded site. Its rescoring needs 10 GB of disk.

With BENCH_KEEP naming a folder, the site is built there once, and each run works on a copy.
"""

import json
import os
import shutil
import statistics
import time
from functools import partial
from pathlib import Path

import psutil

from tests.benchmarks.measuring import Figure, seconds
from tests.benchmarks.pages import page_figures
from tests.benchmarks.stage import inside
from tests.benchmarks.uploads import send_file
from tests.support.operating import add_teams, data_folder, query
from tests.support.running import Site, eventually

SHAPE = {"teams": 1200, "tries": 25, "hidden": 600, "landmarks": 10_000, "training": 5000, "sites": 24}
_BOARD = "/competitions/kaggle/final/leaderboard/"


def run(stage):
    with stage.site() as site:
        if folder := os.environ.get("BENCH_KEEP"):
            kept = Site(Path(folder).resolve())
            if not data_folder(kept).exists():
                yield _build(kept)
            shutil.copytree(data_folder(kept), data_folder(site))
            site.run("manage", "migrate")
        else:
            yield _build(site)
        yield from page_figures(site, "kaggle", "Kaggle's size")
        with site.serving() as server:
            eventually(lambda: len(query(site, "SELECT 1 FROM core_heartbeat")) == 3)
            yield from _uploads(site)
            yield from _memory(server, "after the uploads")
            yield from _rescoring(site, server)
            yield from _memory(server, "after the rescoring")
            yield _rank_changes(site)


def _build(site):
    site.run("manage", "migrate")
    before = os.times()
    inside(site, "crowd_of", "kaggle", *SHAPE.values())
    return Figure("Build the site, processor time", sum(os.times()[2:4]) - sum(before[2:4]), "s")


def _uploads(site):
    """With so many tries the public sees scores alone. An organizer's board has every logfile."""
    _, session = json.loads(inside(site, "credentials", "kaggle", "organizer"))
    yield from _upload(site, "public", {}, (1.8, 1.6, 1.4))
    yield from _upload(site, "full", {"sessionid": session}, (1.2, 1.0, 0.8))


def _upload(site, board, cookies, errors):
    """Each new team is the best so far, so it is on the board's first page."""
    names = [f"Newcomer at {metres} m" for metres in errors]
    files = [inside(site, "submission", "kaggle", metres).encode() for metres in errors]

    def send_and_watch(name, token, data):
        send_file(sender, "kaggle", token, data)
        eventually(lambda: name in reader.get(_BOARD).text)

    with site.client() as sender, site.client() as reader:
        reader.cookies = cookies
        yield Figure(f"The {board} board's page", len(reader.get(_BOARD).content) / 1e3, "kB")
        sendings = zip(names, add_teams(site, "kaggle", names), files, strict=True)
        median = statistics.median(seconds(partial(send_and_watch, *each)) for each in sendings)
    yield Figure(f"Upload to visible on the {board} board, median of 3", median, "s")


def _rescoring(site, server):
    ((count,),) = query(site, "SELECT count(*) FROM submissions_submission")
    start, used = time.monotonic(), _processor_seconds(server)
    inside(site, "rescore", "kaggle")
    while query(site, "SELECT 1 FROM competitions_phase WHERE shown_revision < latest_revision"):
        assert not query(site, "SELECT 1 FROM core_job WHERE status = 'failed'")
        time.sleep(0.5)
    what = f"Rescore {count:,} submissions"
    yield Figure(what, time.monotonic() - start, "s")
    yield Figure(f"{what}, the site's processor time", _processor_seconds(server) - used, "s")
    after = seconds(lambda: eventually(lambda: not query(site, "SELECT 1 FROM core_job"), 600))
    yield Figure("Then build the board and tell the teams", after, "s")


def _rank_changes(site):
    _, session = json.loads(inside(site, "credentials", "kaggle", "organizer"))
    with site.client() as client:
        client.cookies = {"sessionid": session}
        reply = client.get("/organize/kaggle/phases/final/rank-changes/").raise_for_status()
    return Figure("The page of old and new ranks", reply.elapsed.total_seconds(), "s")


def _family(server):
    parent = psutil.Process(server.pid)
    return [parent, *parent.children(recursive=True)]


def _processor_seconds(server):
    """With those of children that have ended, as a pool replaces its processes."""
    return sum(sum(each.cpu_times()[:4]) for each in _family(server))


def _memory(server, when):
    memory = [each.memory_full_info() for each in _family(server)]
    yield Figure(f"Largest process {when}, resident", max(each.rss for each in memory) / 1e6, "MB")
    if hasattr(memory[0], "pss"):
        yield Figure(f"All processes {when}, PSS", sum(each.pss for each in memory) / 1e6, "MB")

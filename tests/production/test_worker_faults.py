import os
from contextlib import contextmanager

import pytest

from posiboard.core.models import Lane
from tests.support.operating import Walks, children_of, family_of, is_gone, metric, query, shell
from tests.support.running import Site, eventually, kill_family


@contextmanager
def scoring_worker(walks):
    with walks.site.running("worker", "--bulk", 0) as process:
        yield process


def kill_celery_worker(_, worker):
    (child,) = children_of(worker)
    child.kill()


def test_a_worker_starts_and_stops_without_noise(walks):
    site = Site(walks.site.folder / "quiet", **walks.site.variables)
    assert "No worker on this machine" in site.run("worker", "--check", check=False).stderr
    with site.running("worker") as worker:
        eventually(lambda: all(metric(walks.site, "workers", lane=lane) for lane in Lane.values))
        walks.wait_for("scored", walks.upload())
        site.run("worker", "--check")
        worker.terminate()
        assert worker.wait(30) == 0
    assert site.log.read_text() == "Workers are starting: 1 for scoring, 1 for long jobs and 1 for mail.\n"
    assert metric(walks.site, "workers", lane="scoring") == 0


def test_the_job_of_a_killed_worker_passes_to_another(walks):
    with walks.each_scored_once():
        submission, behind = walks.upload(), walks.upload()
        with walks.held_up(submission), scoring_worker(walks) as worker:
            walks.wait_for("scoring", submission)
            kill_family(worker)
        with scoring_worker(walks):
            walks.wait_for("scored", submission, behind)


@pytest.mark.parametrize("kill", [Walks.kill_the_running_job, kill_celery_worker])
def test_a_killed_child_is_replaced_and_its_job_done(walks, kill):
    with walks.each_scored_once():
        submission = walks.upload()
        with walks.held_up(submission) as let_go, scoring_worker(walks) as worker:
            walks.wait_for("scoring", submission)
            kill(walks, worker)
            eventually(lambda: walks.attempts() == [2])
            let_go()
            walks.wait_for("scored", submission)


def test_a_monitor_that_ends_is_replaced(walks):
    with scoring_worker(walks) as worker:
        heartbeat = f"SELECT id FROM core_heartbeat WHERE worker LIKE 'scoring-{worker.pid}@%'"
        first = eventually(lambda: query(walks.site, heartbeat))
        eventually(lambda: len(family_of(worker)) == 3)
        monitor = max(family_of(worker)[1:], key=lambda process: (process.create_time(), process.pid))
        monitor.terminate()
        eventually(lambda: query(walks.site, heartbeat) not in ([], first))


def test_a_worker_that_is_told_to_stop_hands_back_a_long_job_at_no_cost(walks):
    with walks.each_scored_once():
        submission = walks.upload()
        with walks.held_up(submission), scoring_worker(walks) as worker:
            walks.wait_for("scoring", submission)
            children = family_of(worker)
            worker.terminate()
            assert worker.wait(30) == 0
        assert all(map(is_gone, children))
        assert query(walks.site, "SELECT status, attempts FROM core_job") == [("queued", 0)]
        with scoring_worker(walks):
            walks.wait_for("scored", submission)


def test_a_long_job_in_the_bulk_lane_holds_up_no_submission(walks):
    rescored = walks.upload()
    with scoring_worker(walks):
        walks.wait_for("scored", rescored)
        shell(walks.site, "from posiboard.submissions.services.rescoring import rescore\n"
                          "rescore(Phase.objects.get(), None)")  # fmt: skip
        with walks.held_up(rescored) as let_go, walks.site.running("worker", "--scoring", 0):
            eventually(lambda: query(walks.site, "SELECT status FROM core_job") == [("running",)])
            rows = len(walks.board()["rows"])
            walks.wait_for("scored", walks.upload())
            eventually(lambda: len(walks.board()["rows"]) == rows + 1)
            assert query(walks.site, "SELECT lane FROM core_job WHERE lane = 'bulk'")
            let_go()
            eventually(lambda: not query(walks.site, "SELECT 1 FROM core_job"))


def test_a_job_that_always_kills_its_worker_fails_and_blocks_no_one(walks, tmp_path):
    shell(
        walks.site, "Competition.objects.get().organizers.add(User.objects.create_user('chair@example.org'))"
    )
    site = Site(tmp_path, **walks.site.variables, EMAIL_URL=f"filemail:///{tmp_path}/mail")
    token = walks.new_team()
    poison, behind = walks.upload(token), walks.upload()
    with walks.held_up(poison), site.running("worker", "--bulk", 0) as worker:
        walks.wait_for("scoring", poison)
        walks.kill_the_running_job(worker)
        walks.wait_for("scored", behind)
        for attempt in (2, 3):
            eventually(lambda attempt=attempt: walks.attempts() == [attempt])
            walks.kill_the_running_job(worker)
        walks.wait_for("failed", poison)
        walks.wait_for("scored", *(walks.upload(token) for _ in range(3)))
    assert metric(walks.site, "jobs", lane="scoring", status="failed") == 1
    with site.running("worker", "--scoring", 0):
        mail = eventually(lambda: "".join(file.read_text() for file in tmp_path.glob("mail/*")))
    assert "To: chair@example.org" in mail
    assert f"Scoring failed three times for submission {poison}" in mail


def test_a_worker_that_cannot_start_is_tried_ever_less_often(walks, tmp_path):
    (tmp_path / "celery.py").write_text("raise ImportError('a broken installation')")
    site = Site(tmp_path, **walks.site.variables)
    site.environment["PYTHONPATH"] = os.pathsep.join([str(tmp_path), os.environ.get("PYTHONPATH", "")])
    with site.running("worker", "--scoring", 0) as worker:
        eventually(lambda: "ended with status 1, and starts again in 2 s" in site.log.read_text(), 120)
        assert worker.poll() is None
    assert "a broken installation" in site.log.read_text()

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime

import psycopg
import pytest

from tests.support.operating import query, shell
from tests.support.running import Site, eventually
from tests.support.walks import estimates_csv


def get(site, path):
    with site.client() as client:
        return client.get(path)


def crowd(site, requests=48):
    """More readers at once than there are threads or pooled connections. Their statuses."""
    with ThreadPoolExecutor(requests) as readers:
        return {reply.status_code for reply in readers.map(get, [site] * requests, ["/"] * requests)}


def test_machines_that_start_together_migrate_once(postgresql, tmp_path):
    url = postgresql.new_database()
    machines = [Site(tmp_path / name, DATABASE_URL=url) for name in "abc"]
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda site: site.run("team", "add", "none", "A", check=False), machines))
    assert [run.stderr.partition(".")[0] for run in runs] == ["Error: There is no competition 'none'"] * 3
    assert not query(machines[0], "SELECT 1 FROM django_migrations GROUP BY app, name HAVING count(*) > 1")


@pytest.mark.parametrize("fault", ["stopped", "killed"])
def test_a_job_that_meets_a_restart_of_postgresql_is_done_at_no_cost(walks, postgresql, fault):
    site, token = walks.site, walks.new_team()
    with walks.each_scored_once():
        submission, behind = walks.upload(), walks.upload()
        with walks.held_up(submission) as let_go, site.running("worker", "--bulk", 0):
            walks.wait_for("scoring", submission)
            assert crowd(site) == {200}
            ((job,),) = query(site, "SELECT id FROM core_job WHERE status = 'running'")
            with getattr(postgresql, fault)(), ThreadPoolExecutor() as pool:
                let_go()
                health, refused = pool.submit(get, site, "/healthz"), walks.post(token)
                assert (health.result().status_code, refused.status_code) == (503, 503)
                assert "database is not answering" in refused.json()["errors"][0]
                eventually(lambda: f"score {job} met an outage" in site.log.read_text())
            walks.wait_for("scored", behind)
            eventually(
                lambda: query(site, "SELECT status, error FROM core_job") == [("running", "OperationalError")]
            )
            assert walks.attempts() == [1]
            let_go()
            walks.wait_for("scored", submission, *(walks.upload(token) for _ in range(3)))


def test_a_job_stays_with_its_worker_through_an_outage_longer_than_its_lease(walks, postgresql):
    site = walks.site
    with walks.each_scored_once():
        submission = walks.upload()
        with walks.held_up(submission) as let_go, site.running("worker", "--scoring", 2, "--bulk", 0):
            walks.wait_for("scoring", submission)
            # The lock keeps the lease from being renewed after it is read.
            with closing(psycopg.connect(site.variables["DATABASE_URL"])) as holder:
                (lease_ends,) = holder.execute("SELECT due FROM core_job FOR UPDATE").fetchone()
                with postgresql.stopped():
                    eventually(lambda: datetime.now(UTC) > lease_ends)
            eventually(lambda: query(site, "SELECT 1 FROM core_job WHERE due > now()"))
            walks.wait_for("scored", walks.upload())
            assert query(site, "SELECT status, attempts, error FROM core_job") == [("running", 1, "")]
            let_go()
            walks.wait_for("scored", submission)


def test_no_request_fails_on_a_connection_from_before_a_restart(walks, postgresql):
    assert crowd(walks.site) == {200}
    with postgresql.stopped():
        pass
    assert crowd(walks.site) == {200}


def test_a_database_that_takes_no_writes_is_not_healthy(postgresql, tmp_path):
    site = Site(tmp_path, DATABASE_URL=(url := postgresql.new_database()), BROKER_URL="")
    others = "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = %s"
    with site.serving(), psycopg.connect(postgresql.url, autocommit=True) as server:
        name = url.rpartition("/")[2]
        server.execute(f"ALTER DATABASE {name} SET default_transaction_read_only = on")
        server.execute(others, [name])
        eventually(lambda: get(site, "/").status_code == 200)
        assert get(site, "/healthz").status_code == 503


def test_a_team_that_races_itself_gets_three_tries(walks):
    token = walks.new_team()
    with walks.each_scored_once(), ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(walks.post, [token] * 8, map(estimates_csv, (1, 1, 2, 3, 4, 5, 6, 7))))
        assert sum(reply.status_code == 202 for reply in replies) == 3
        assert {reply.status_code for reply in replies} <= {200, 202, 409}
        with walks.site.running("worker", "--bulk", 0):
            eventually(lambda: not query(walks.site, "SELECT 1 FROM core_job"))


RESCORING = """
from posiboard.submissions.services.rescoring import rescore
phase = Phase.objects.get()
Landmark.objects.update(floor=2)
for order in open("orders"):
    rescore(phase, None)
"""


def test_rescoring_that_races_uploads_leaves_each_scored_once_by_the_new_truth(walks, postgresql):
    site = walks.site
    revision = "SELECT latest_revision FROM competitions_phase"
    with site.running("worker", "--scoring", 2, "--bulk", 1), ThreadPoolExecutor(5) as pool:
        os.mkfifo(site.folder / "orders")
        rescoring = pool.submit(shell, site, RESCORING)
        # For reading too, or opening it would wait for ever if the other end failed to start.
        with (site.folder / "orders").open("r+b", buffering=0) as orders:
            for team in [walks.new_team() for _ in range(4)]:
                seen = query(site, revision)
                orders.write(b"now\n")
                eventually(lambda seen=seen: query(site, revision) != seen or rescoring.done())
                orders.write(b"now\n")
                list(pool.map(walks.upload, [team] * 3))
        rescoring.result()
        eventually(lambda: not query(site, "SELECT 1 FROM core_job"))
    assert query(site, "SELECT shown_revision FROM competitions_phase") == query(site, revision)
    assert query(
        site,
        f"""SELECT DISTINCT s.status, count(e.scored) FROM submissions_submission s
            LEFT JOIN submissions_evaluation e ON e.submission_id = s.id AND e.revision_id IN
                (SELECT id FROM submissions_revision WHERE number = ({revision}))
            GROUP BY s.id""",
    ) == [("scored", 1)]
    assert {row["floor_hit_rate"] for row in walks.board()["rows"]} == {0}
    assert "deadlock" not in (postgresql.folder / "output.log").read_text()

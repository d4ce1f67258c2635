"""These tests start their own servers, whatever database the rest of the suite runs on."""

import pytest

from tests.support.operating import METRICS_TOKEN, Walks
from tests.support.running import Site
from tests.support.servers import PostgreSQL, Redis


@pytest.fixture(scope="module")
def postgresql():
    with PostgreSQL() as server:
        yield server


@pytest.fixture(scope="module")
def redis():
    with Redis() as server:
        yield server


@pytest.fixture(scope="module")
def walks(tmp_path_factory, postgresql, redis):
    """On PostgreSQL and Redis, with the web server running, one submission scored, and no worker left."""
    site = Site(
        tmp_path_factory.mktemp("site"),
        DATABASE_URL=postgresql.new_database(),
        BROKER_URL=redis.url,
        METRICS_TOKEN=METRICS_TOKEN,
    )
    walks = Walks(site, teams=30)
    with site.serving():
        with site.running("worker", "--bulk", 0) as worker:
            walks.wait_for("scored", walks.upload())
            worker.terminate()
            worker.wait(30)
        yield walks

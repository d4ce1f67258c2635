from concurrent.futures import ThreadPoolExecutor

from tests.support.operating import Walks, query, shell
from tests.support.running import Site
from tests.support.servers import PgBouncer


def test_a_site_migrates_scores_and_is_backed_up_under_transaction_pooling(tmp_path, postgresql):
    with PgBouncer(postgresql.new_database()) as pooler, ThreadPoolExecutor(3) as threads:
        site = Site(tmp_path, DATABASE_URL=pooler.url)
        starts = threads.map(lambda _: site.run("team", "add", "nothing", "A", check=False), range(3))
        assert all("no competition" in done.stderr for done in starts)
        assert not query(site, "SELECT 1 FROM pg_locks WHERE locktype = 'advisory'")
        walks = Walks(site, teams=2)
        with site.serving():
            walks.wait_for("scored", walks.upload(), walks.upload())
            assert len(walks.board()["rows"]) == 2
            site.run("backup", tmp_path / "site.zip")
    assert "ERROR" not in site.log.read_text()


def test_a_readers_query_is_prepared_unless_a_pooler_may_lose_it(tmp_path, postgresql):
    code = (
        "from django.db import connection;"
        "print([connection.first_row('SELECT %s', [number])[0] for number in range(4)],"
        " connection.cursor().execute('SELECT count(*) FROM pg_prepared_statements').fetchone()[0])"
    )
    with PgBouncer(direct := postgresql.new_database()) as pooler:
        assert shell(Site(tmp_path, DATABASE_URL=direct), code) == "[0, 1, 2, 3] 1\n"
        assert shell(Site(tmp_path, DATABASE_URL=pooler.url), code) == "[0, 1, 2, 3] 0\n"


def test_the_server_watches_for_a_client_that_has_vanished(walks):
    code = "print(connection.cursor().execute('SHOW tcp_keepalives_idle').fetchone()[0])"
    assert shell(walks.site, f"from django.db import connection; {code}") == "10\n"

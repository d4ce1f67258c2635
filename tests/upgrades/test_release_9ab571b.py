"""What the first release stored shows today what it showed then. 9ab571b/make.py made the simulated files."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Acceptance
from tests.support.operating import data_folder, query, shell
from tests.support.running import Site
from tests.support.site import make_user
from tests.upgrades.observing import observe_site

STORED = Path(__file__).with_name("9ab571b")
SHOWN = json.loads((STORED / "shown.json").read_text())
OBSERVE = f"""
import json, sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from tests.upgrades.observing import observe_site
print(json.dumps(observe_site()))
"""
#: Rows that `observe_site` does not see, and how many of them the release stored.
UNSEEN = {
    "accounts_user": 8,
    "competitions_membership": 6,
    "datasets_landmark": 55,
    "portal_draft": 1,
    "submissions_baselinerun": 1,
    "submissions_revision": 5,
    "trials_initialposition": 1,
    "trials_timing": 1,
    "trials_trial": 5,
}
TEAMS_WITH_TERMS = 4


def assert_whole(site):
    assert json.loads(shell(site, OBSERVE)) == SHOWN
    assert {table: query(site, f"SELECT count(*) FROM {table}")[0][0] for table in UNSEEN} == UNSEEN
    accepted = """SELECT v.text FROM competitions_acceptance a
        JOIN competitions_team t ON t.id = a.team_id AND t.terms_accepted = a.at
        JOIN competitions_termsversion v ON v.id = a.version_id"""
    assert [text for (text,) in query(site, accepted)] == ["Be fair."] * TEAMS_WITH_TERMS
    assert not query(site, "SELECT kind, error FROM core_job")
    published = "SELECT id, 1 FROM competitions_competition WHERE published IS NOT NULL ORDER BY id"
    assert query(site, "SELECT competition_id, number FROM datasets_release ORDER BY 1") == query(
        site, published
    )


def test_its_data_folder_opens_whole(tmp_path):
    site = Site(tmp_path, DATABASE_URL="")
    shutil.unpack_archive(STORED / "data-folder.zip", data_folder(site))
    # Any command that works on the site upgrades it first.
    site.run("export", "uploads", "export.zip")
    assert_whole(site)


def test_a_span_that_it_stretched_is_found_again(tmp_path):
    site = Site(tmp_path, DATABASE_URL="")
    shutil.unpack_archive(STORED / "data-folder.zip", data_folder(site))
    (database,) = data_folder(site).glob("*.sqlite3")
    with closing(sqlite3.connect(database)) as old, old:
        spans = old.execute('SELECT id, "end" FROM datasets_logfile WHERE "end" > 0').fetchall()
        old.execute('UPDATE datasets_logfile SET "end" = "end" + 21012')
    site.run("export", "uploads", "export.zip")
    assert_whole(site)
    assert set() < set(spans) <= set(map(tuple, query(site, 'SELECT id, "end" FROM datasets_logfile')))


def test_its_backup_restores_whole(tmp_path):
    site = Site(tmp_path)
    site.run("restore", STORED / "backup.zip")
    assert_whole(site)


@pytest.mark.django_db
@pytest.mark.parametrize("slug", SHOWN)
def test_its_export_imports_whole(slug):
    with bundle_at(STORED / f"export-{slug}.zip") as files:
        import_bundle(files, make_user(), publish=True)
    assert observe_site() == {slug: SHOWN[slug]}
    assert Acceptance.objects.filter(version__text="Be fair.").count() == TEAMS_WITH_TERMS * (
        slug == "uploads"
    )

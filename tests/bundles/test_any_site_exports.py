"""Whatever a site holds after a seeded sequence of actions, its export imports with the same content."""

import pytest

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.bundles.tables import TABLES
from posiboard.competitions.models import AuditEntry
from posiboard.core.models import Job
from posiboard.core.storage import read_stored
from posiboard.datasets.access import public_files
from posiboard.datasets.downloads import public_downloads
from posiboard.datasets.services.logfiles import delete_logfiles
from posiboard.datasets.services.publishing import publish
from tests.support.organizer_actions import Organizer
from tests.support.site import run_jobs

pytestmark = pytest.mark.django_db


def contents(competition):
    """Its rows, with files by their bytes and other rows by their places in their tables."""
    places, tables = {}, {}
    for table in (each for each in TABLES if each.model is not AuditEntry):
        rows = table.rows_of(competition).order_by(*table.model._meta.ordering, "pk")
        places[table.model] = {row.pk: place for place, row in enumerate(rows)}
        tables[table.name] = [
            {name: _value(table, name, row, places) for name in table.fields} for row in rows
        ]
    return tables


def _value(table, name, row, places):
    field = table.fields[name]
    value = getattr(row, field.attname)
    if value and field.is_relation:
        return places[field.related_model][value]
    if value and name in table.file_fields:
        return read_stored(value)
    return bytes(value) if name in table.binary_fields else value


def settings_of(competition):
    competition.refresh_from_db()
    phases = list(competition.phases.values("slug", "kind", "opens", "closes", "results", "reveals"))
    return competition.rules, competition.terms, competition.approved_tags, phases


def handed_out(competition):
    competition.refresh_from_db()
    return {each.path: each.sha256 for each in public_downloads(competition, public_files(competition))}


@pytest.mark.parametrize("seed", range(6))
def test_an_export_imports_with_all_that_the_competition_holds(seed, tmp_path):
    organizer = Organizer(seed)
    organizer.try_everything(times=2)
    original = organizer.competition
    with (tmp_path / "export.zip").open("wb") as target:
        export_bundle(original, target)
    with bundle_at(tmp_path / "export.zip") as files:
        copy = import_bundle(files, original.organizers.first(), slug="copy")
    assert settings_of(copy) == settings_of(original)
    copied = contents(copy)
    for table, rows in contents(original).items():
        assert (table, copied[table]) == (table, rows)
    run_jobs()
    assert not Job.objects.exists()
    assert not copy.logfiles.filter(status="processing").exists()
    if original.published:
        # A public text may name a logfile that still waits, which would block the original's publishing too.
        delete_logfiles(copy.logfiles.filter(published=None))
        publish(copy, None, new_files=False)
        assert handed_out(copy) == handed_out(original)

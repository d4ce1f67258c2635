"""Fills a competition that was just created with what its export holds."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any

from django.conf import settings
from django.db.models import Field, Model, Q

from posiboard.bundles import format2
from posiboard.bundles.format1 import Format1
from posiboard.bundles.history import FOLDER, INDEX, History, reporting_damage
from posiboard.bundles.tables import COMPETITION, PHASE, ExportedTable, Record
from posiboard.competitions.models import Competition, Phase
from posiboard.competitions.services.records import change
from posiboard.competitions.services.terms import note_change_of_terms
from posiboard.competitions.services.terms_record import start_record
from posiboard.core.models import Lane
from posiboard.datasets import jobs
from posiboard.datasets.files import Incoming
from posiboard.datasets.models import Logfile
from posiboard.datasets.services.pseudonymising import renew_outdated_copies
from posiboard.submissions.models import Evaluation, Submission
from posiboard.submissions.services import scoring
from posiboard.surveying.jobs import read_walk
from posiboard.surveying.models import Walk
from posiboard_scoring.errors import InputError

_FORMATS: dict[int, type[History]] = {1: Format1, format2.FORMAT: format2.Format2}
_BATCH = 100


def open_history(bundle: Mapping[str, Incoming]) -> History | None:
    """The reader of the bundle's export/ folder, or None if it has none."""
    if not any(path.startswith(f"{FOLDER}/") for path in bundle):
        return None
    with reporting_damage():
        index = json.loads(bundle[f"{FOLDER}/{INDEX}"].read(settings.LOGFILE_LIMIT))
        if index["format"] not in _FORMATS:
            raise InputError(format2.LATER_RELEASE)
        return _FORMATS[index["format"]](index, bundle)


def restore(competition: Competition, past: History) -> None:
    """Call this in the transaction that creates the competition, once the history's files are stored."""
    with reporting_damage():
        rows = _RowSaver(competition, past)
        for table, records in past.tables():
            rows.add(table, records)
    start_record(competition)
    phases = list(Phase.objects.filter(competition=competition))
    # A final that was added to competition.toml after the export keeps the truth hidden.
    if not all(phase.has_closed() for phase in phases if phase.kind == Phase.Kind.FINAL):
        change(competition, {"truth_released": None})
    for phase in phases:
        # Format 1 was not read at one instant, so a rescoring may have ended meanwhile.
        scoring.show_newest_complete_revision(phase, changed=False)
    _queue_unfinished_work(competition)
    # competition.toml may have been edited since the export.
    renew_outdated_copies(competition)
    note_change_of_terms(competition)


def _queue_unfinished_work(competition: Competition) -> None:
    waiting = competition.logfiles.filter(status=Logfile.Status.PROCESSING).values_list("pk", flat=True)
    jobs.process_logfile.enqueue_all({"logfile_id": pk} for pk in waiting)
    unread = Walk.objects.filter(workspace__competition=competition, status=Logfile.Status.PROCESSING)
    read_walk.enqueue_all({"walk_id": pk} for pk in unread.values_list("pk", flat=True))
    unscored = Evaluation.objects.filter(
        Q(scored=None) | Q(submission__status__in=Submission.PENDING),
        submission__phase__competition=competition,
    ).exclude(submission__status=Submission.Status.FAILED)
    scoring.score.enqueue_all(
        ({"evaluation_id": pk} for pk in unscored.values_list("pk", flat=True)), Lane.BULK
    )


class _RowSaver:
    """Saves records as new rows. A record can refer only to rows and files of this import."""

    def __init__(self, competition: Competition, past: History) -> None:
        self._competition = competition
        self._keys = past.keys
        #: For each model, the new primary keys by the ids in the export.
        self._new_pks: dict[Any, dict[Any, Any]] = defaultdict(dict)
        self._new_pks[Logfile] = past.restore_data(competition)

    def add(self, table: ExportedTable, records: Iterable[Record]) -> None:
        new_pks, remaining = self._new_pks[table.model], iter(records)
        while batch := list(islice(remaining, _BATCH)):
            rows = self._save(table, [self._values(table, record) for record in batch])
            new_pks.update((record.get("id"), row.pk) for record, row in zip(batch, rows, strict=True))

    def _save(self, table: ExportedTable, batch: list[dict[str, Any]]) -> list[Model]:
        if table in (COMPETITION, PHASE):
            return [self._complete(table, values) for values in batch]
        rows = [table.model(**values) for values in batch]
        for row in rows:
            table.check(row)
        return table.model._base_manager.bulk_create(rows)

    def _complete(self, table: ExportedTable, values: dict[str, Any]) -> Model:
        """Add to a row that competition.toml has created."""
        row: Model = self._competition
        if table is PHASE:
            row = Phase.objects.get(competition=self._competition, slug=values["slug"])
        change(row, values)
        return row

    def _values(self, table: ExportedTable, record: Record) -> dict[str, Any]:
        if record.keys() - table.fields.keys() - {"id"}:
            raise InputError(format2.LATER_RELEASE)
        return {
            field.attname: self._value(table, field, record[name])
            for name, field in table.fields.items()
            if name in record
        }

    def _value(self, table: ExportedTable, field: Field[Any, Any], value: Any) -> Any:
        if value in field.empty_values:
            return value
        if field.is_relation:
            return self._new_pks[field.related_model][value]
        if field.name in table.file_fields:
            return self._keys[value]
        return field.clean(value, None)

"""Reads the export/ folder of the first release, by turning its nested index into rows.

It has no rows for logfiles and maps, which are imported from the plain files.
"""

from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db.models import Model

from posiboard.bundles.history import FOLDER, History
from posiboard.bundles.tables import TABLES, ExportedTable, Record
from posiboard.competitions.models import Announcement, AuditEntry, Competition, Phase, Team
from posiboard.competitions.services.records import change
from posiboard.core.storage import store
from posiboard.datasets.files import checksums
from posiboard.datasets.models import Attachment
from posiboard.datasets.selectors import role_of
from posiboard.submissions.models import Evaluation, Grant, Revision, Submission
from posiboard.trials.models import Call, InitialPosition, Timing, Trial
from posiboard.trials.protocol import Run, Status
from posiboard_scoring.rules import rules_named

_OWNED = {"competition": 0}


class Format1(History):
    def store_files(self, new_keys: list[str]) -> None:
        paths = [each[name] for each in self._submissions() for name in ("file_key", "estimates_key")]
        paths += [f"other/{each['name']}" for each in self.index["attachments"] if each["name"]]
        for path in paths:
            with self.bundle[f"{FOLDER}/{path}"].copied() as copy:
                new_keys.append(store("imported", copy))
            self.keys[path] = new_keys[-1]

    def restore_data(self, competition: Competition) -> dict[str, int]:
        logfiles = {f"{each.role}/{each.original_name}": each for each in competition.logfiles.all()}
        for record in self.index["logfiles"]:
            logfile = logfiles[record["path"]]
            change(logfile, {"published": record["published"]})
            if any(record["excluded"]):
                for landmark, reason in zip(logfile.landmarks.all(), record["excluded"], strict=True):
                    change(landmark, {"excluded": reason})
        for building, floor, published in self.index["published_maps"]:
            for plan in competition.floor_plans.filter(building=building, floor=floor):
                change(plan, {"published": published})
        self._roles = {phase.slug: role_of(phase) for phase in Phase.objects.filter(competition=competition)}
        return {f"{each.role}/{each.name}": each.pk for each in logfiles.values()}

    def tables(self) -> Iterator[tuple[ExportedTable, Iterable[Record]]]:
        index, trials = self.index, self.index["trials"]
        rows: dict[type[Model], Iterable[Record]] = {
            Competition: [{"id": 0, "truth_released": index["truth_released"]}],
            Phase: map(_phase, index["phases"]),
            Announcement: (each | _OWNED for each in index["announcements"]),
            AuditEntry: (each | _OWNED for each in index["audit_log"]),
            Attachment: map(self._attachment, index["attachments"]),
            Team: (_without(team, "grants") | _OWNED | {"id": team["name"]} for team in index["teams"]),
            Grant: (
                {"team": team["name"], "phase": phase, "logfile": logfile}
                for team in index["teams"]
                for phase, logfile in team["grants"]
            ),
            Revision: self._revisions(),
            Submission: (_without(each, "evaluations") for each in self._submissions()),
            Evaluation: self._evaluations(),
            Timing: [trials["timing"] | _OWNED] if trials["timing"] else [],
            InitialPosition: map(_initial_position, trials["initial_positions"]),
            Trial: (self._trial(number, each) for number, each in enumerate(trials["started"])),
            Call: map(self._call, range(len(trials["started"]))),
        }
        return ((table, rows.get(table.model, ())) for table in TABLES)

    def _read(self, path: str) -> bytes:
        return self.bundle[f"{FOLDER}/{path}"].read(settings.LOGFILE_LIMIT)

    def _attachment(self, record: Record) -> Record:
        if not record["name"]:
            return record | _OWNED
        path = f"other/{record['name']}"
        with self.bundle[f"{FOLDER}/{path}"].open() as file:
            return {**record, **_OWNED, **checksums(file), "key": path}

    def _revisions(self) -> Iterator[Record]:
        for phase in self.index["phases"]:
            for each in phase["revisions"]:
                path = f"{phase['slug']}/truth-{each['number']}"
                yield _without(each, "preset", "numbers") | {
                    "id": path,
                    "phase": phase["slug"],
                    "frozen_rules": rules_named(each["preset"], **each["numbers"]).to_json(),
                    "truth": self._read(path),
                }

    def _submissions(self) -> Iterator[Record]:
        for phase in self.index["phases"]:
            for each in phase["submissions"]:
                folder = f"{phase['slug']}/{each['id']}"
                files = {"file_key": f"{folder}/file", "estimates_key": f"{folder}/estimates"}
                yield each | files | {"phase": phase["slug"]}

    def _evaluations(self) -> Iterator[Record]:
        for submission in self._submissions():
            phase = submission["phase"]
            for each in submission["evaluations"]:
                yield each | {
                    "submission": submission["id"],
                    "revision": f"{phase}/truth-{each['revision']}",
                    "points": self._read(f"{phase}/{submission['id']}/errors-{each['revision']}"),
                }

    def _trial(self, number: int, record: Record) -> Record:
        run = Run.from_json(record["run"])
        is_running = run.status == Status.RUNNING
        return record | {
            "id": number,
            "logfile": f"{self._roles[record['phase']]}/{record['logfile']}",
            "offline": run.terms.offline,
            "abandoned_at": datetime.fromtimestamp(run.abandoned_at, UTC) if is_running else None,
            "log_size": self.bundle[f"{FOLDER}/trials/{number}/log"].size,
        }

    def _call(self, trial: int) -> Record:
        texts = {name: self._read(f"trials/{trial}/{name}").decode() for name in ("estimates", "log")}
        return {"trial": trial, **texts}


def _phase(record: Record) -> Record:
    latest = max((each["number"] for each in record["revisions"]), default=0)
    return _without(record, "revisions", "submissions") | {"id": record["slug"], "latest_revision": latest}


def _initial_position(record: Record) -> Record:
    logfile = f"{record['logfile__role']}/{record['logfile__name']}"
    return {"logfile": logfile, "x": record["longitude"], "y": record["latitude"], "floor": record["floor"]}


def _without(record: Record, *keys: str) -> dict[str, Any]:
    return {key: value for key, value in record.items() if key not in keys}

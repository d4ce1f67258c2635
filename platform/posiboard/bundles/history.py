"""A bundle's export/ folder: the teams, submissions, evaluations and all else that a competition gathers.

This is a stored format, described in docs/bundles.md. Accounts and tokens stay on their site.
"""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import ValidationError
from django.db import IntegrityError, models

from posiboard.bundles.trials import restore_trials, trial_files
from posiboard.competitions.models import Announcement, AuditEntry, Competition, Phase, Team
from posiboard.competitions.services.records import change
from posiboard.core.models import Lane
from posiboard.core.storage import store
from posiboard.datasets.files import Incoming
from posiboard.datasets.models import Attachment, Logfile
from posiboard.datasets.services import extras
from posiboard.submissions import scoring
from posiboard.submissions.models import Evaluation, Grant, Revision, Submission
from posiboard.submissions.packing import unpack_errors, unpack_tracks
from posiboard_scoring.errors import InputError, Problem

FOLDER = "export"
FORMAT = 1
_INDEX = "index.json"

#: A path in the bundle, and its bytes or the key of its stored file.
File = tuple[str, bytes | str]

_FIELDS: dict[type[models.Model], tuple[str, ...]] = {
    Announcement: ("title", "text", "posted"),
    AuditEntry: ("actor", "action", "at"),
    Attachment: ("title", "link", "name", "published"),
    Team: ("name", "status", "method", "description", "paper", "terms_accepted", "entered", "created"),
    Phase: ("slug", "shown_revision"),
    Revision: ("number", "preset", "numbers", "logfiles", "created"),
    Submission: ("received", "status", "voided", "file_name", "size", "sha256", "logfiles", "warnings"),
    Evaluation: ("scored", "score", "mean"),
}


def history_files(competition: Competition, logfiles: Mapping[Logfile, PurePosixPath]) -> Iterator[File]:
    trials: dict[str, Any] = {}
    yield from ((f"{FOLDER}/{path}", data) for path, data in trial_files(competition, trials))
    phases: list[dict[str, Any]] = []
    for phase in Phase.objects.filter(competition=competition):
        phases.append(_values(phase) | {"revisions": [], "submissions": []})
        yield from _phase_files(phase, phases[-1])
    attachments = list(competition.attachments.all())
    yield from ((f"{FOLDER}/other/{each.name}", each.key) for each in attachments if each.key)
    index = {
        "format": FORMAT,
        "published": competition.published,
        "truth_released": competition.truth_released,
        "logfiles": [
            {
                "path": str(path),
                "published": logfile.published,
                "excluded": list(logfile.landmarks.values_list("excluded", flat=True)),
            }
            for logfile, path in logfiles.items()
        ],
        "published_maps": list(
            competition.floor_plans.exclude(published=None).values_list("building", "floor", "published")
        ),
        "attachments": [_values(each) for each in attachments],
        "announcements": [_values(each) for each in competition.announcements.all()],
        "audit_log": [_values(each) for each in competition.audit_log.order_by("at", "pk")],
        "teams": [
            _values(team) | {"grants": [[grant.phase.slug, grant.logfile] for grant in team.grants.all()]}
            for team in competition.teams.prefetch_related("grants__phase")
        ],
        "phases": phases,
        "trials": trials,
    }
    yield f"{FOLDER}/{_INDEX}", json.dumps(index, indent=1, default=str).encode()


def _phase_files(phase: Phase, record: dict[str, Any]) -> Iterator[File]:
    """Adds to the phase's record as it goes. What arrives meanwhile is left out whole."""
    submissions = list(phase.submissions.select_related("team"))
    revisions = {revision.pk: revision for revision in phase.revisions.all()}
    for revision in revisions.values():
        record["revisions"].append(_values(revision))
        yield f"{FOLDER}/{phase.slug}/truth-{revision.number}", bytes(revision.truth)
    for submission in submissions:
        folder = f"{FOLDER}/{phase.slug}/{submission.pk}"
        yield f"{folder}/file", submission.file_key
        yield f"{folder}/estimates", submission.estimates_key
        evaluations = []
        for evaluation in submission.evaluations.filter(revision__in=revisions):
            number = revisions[evaluation.revision_id].number
            evaluations.append(_values(evaluation) | {"revision": number})
            yield f"{folder}/errors-{number}", bytes(evaluation.points)
        record["submissions"].append(
            _values(submission)
            | {"id": submission.pk, "team": submission.team.name, "evaluations": evaluations}
        )


@dataclass
class History:
    index: dict[str, Any]
    files: dict[str, Incoming]
    #: The keys of the files that are stored, by their path.
    keys: dict[str, str] = field(default_factory=dict)
    attachments: list[Attachment] = field(default_factory=list)

    @property
    def was_published(self) -> bool:
        return bool(self.index["published"])

    def read(self, path: str) -> bytes:
        return self.files[path].read(settings.LOGFILE_LIMIT)


def read_history(files: list[Incoming], new_keys: list[str]) -> History | None:
    """Stores its files, and touches no table."""
    if not files:
        return None
    with _naming_damage():
        past = History({}, {file.name: file for file in files})
        past.index = json.loads(past.read(_INDEX))
        if past.index["format"] != FORMAT:
            raise InputError(
                f"This export has format {past.index['format']}. Upgrade Posiboard to import it."
            )
        for phase in past.index["phases"]:
            for submission in phase["submissions"]:
                for name, folder in (("file", "submissions"), ("estimates", "estimates")):
                    path = f"{phase['slug']}/{submission['id']}/{name}"
                    new_keys.append(store(folder, past.read(path)))
                    past.keys[path] = new_keys[-1]
        for each in past.index["attachments"]:
            file = past.files[f"other/{each['name']}"] if each["name"] else None
            past.attachments.append(extras.store_attachment(each["title"], each["link"], file, new_keys))
            past.attachments[-1].published = each["published"]
    return past


def save_history(competition: Competition, past: History) -> None:
    index = past.index
    with _naming_damage():
        for record in index["logfiles"]:
            _restore_logfile(competition, record)
        for building, floor, published in index["published_maps"]:
            competition.floor_plans.filter(building=building, floor=floor).update(published=published)
        for attachment in past.attachments:
            extras.save_attachment(competition, attachment)
        for model, key in ((Announcement, "announcements"), (AuditEntry, "audit_log")):
            for record in index[key]:
                _create(model, record, competition=competition)
        phases = {phase.slug: phase for phase in Phase.objects.filter(competition=competition)}
        teams = {}
        for record in index["teams"]:
            teams[record["name"]] = team = _create(Team, record, competition=competition)
            for slug, logfile in record["grants"]:
                Grant.objects.create(team=team, phase=phases[slug], logfile=logfile)
        submissions: dict[str, Submission] = {}
        for record in index["phases"]:
            submissions |= _restore_phase(phases[record["slug"]], record, teams, past)
        restore_trials(competition, index["trials"], phases, teams, submissions, past.read)
        # A final that was added to the bundle since then keeps the truth hidden.
        if all(phase.has_closed() for phase in phases.values() if phase.kind == Phase.Kind.FINAL):
            change(competition, {"truth_released": index["truth_released"]})


def _restore_logfile(competition: Competition, record: dict[str, Any]) -> None:
    role, _, name = record["path"].partition("/")
    logfile = competition.logfiles.filter(role=role, original_name=name).get()
    change(logfile, {"published": record["published"]})
    if any(record["excluded"]):
        for landmark, reason in zip(logfile.landmarks.all(), record["excluded"], strict=True):
            change(landmark, {"excluded": reason})


def _restore_phase(
    phase: Phase, record: dict[str, Any], teams: dict[str, Team], past: History
) -> dict[str, Submission]:
    """Returns its submissions, by their ids in the export."""
    revisions, submissions = {}, {}
    for each in record["revisions"]:
        truth = past.read(f"{phase.slug}/truth-{each['number']}")
        unpack_tracks(truth)
        revisions[each["number"]] = _create(Revision, each, phase=phase, truth=truth)
    unscored = []
    for each in record["submissions"]:
        folder = f"{phase.slug}/{UUID(each['id'])}"
        keys = {"file_key": past.keys[f"{folder}/file"], "estimates_key": past.keys[f"{folder}/estimates"]}
        submission = _create(Submission, each, phase=phase, team=teams[each["team"]], **keys)
        submissions[each["id"]] = submission
        for result in each["evaluations"]:
            points = past.read(f"{folder}/errors-{result['revision']}")
            evaluation = _create(
                Evaluation,
                result,
                submission=submission,
                revision=revisions[result["revision"]],
                points=points,
            )
            if evaluation.scored:
                unpack_errors(points)
            if submission.status != Submission.Status.FAILED and not (
                evaluation.scored and submission.status == Submission.Status.SCORED
            ):
                unscored.append({"evaluation_id": evaluation.pk})
    change(phase, {"shown_revision": record["shown_revision"], "latest_revision": max(revisions, default=0)})
    # A rescoring may have ended while the export was written.
    scoring.show_newest_complete_revision(phase, changed=False)
    scoring.score.enqueue_all(unscored, Lane.BULK)
    return submissions


def _values(row: models.Model) -> dict[str, Any]:
    return {name: getattr(row, name) for name in _FIELDS[type(row)]}


def _create(model: type[Any], record: dict[str, Any], **links: Any) -> Any:
    row = model(**{name: record[name] for name in _FIELDS[model]}, **links)
    row.clean_fields(exclude=links)
    row.save()
    return row


@contextmanager
def _naming_damage() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
        RecursionError,
        ValidationError,
        IntegrityError,
        Logfile.DoesNotExist,
    ) as error:
        cause = (
            f"It is damaged, or does not match the rest of the bundle ({error!r}). "
            "Without this folder, the competition imports with no teams."
        )
        raise InputError(Problem(cause, f"{FOLDER}/")) from error

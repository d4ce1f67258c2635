"""Saving what `processing` has found in a logfile."""

from collections.abc import Sequence

from django.db import transaction

from posiboard.competitions.services.records import change, outdate_boards
from posiboard.core.storage import storing
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.processing import Processed, PublicCopy, copy_with, facts_of, truth_to_write
from posiboard.datasets.selectors import LANDMARK_FIELDS, landmarks_of
from posiboard.datasets.services.former import remember_landmarks
from posiboard.datasets.services.versions import discard_unused, withdraw
from posiboard_scoring.formats.base import Survey
from posiboard_scoring.formats.registry import require_coordinates
from posiboard_scoring.reading.text import without_controls
from posiboard_scoring.reading.truth import format_truth_csv
from posiboard_scoring.track import Track


def save_processed(logfile: Logfile, processed: Processed) -> None:
    """Save the results. Call this with the competition locked."""
    found, truth = processed.survey, truth_to_write(logfile)
    own, wanted = found.landmarks.coordinates, logfile.competition.rules.coordinates
    if not logfile.separate_truth:
        require_coordinates(found.landmarks, wanted, logfile.original_name)
    if truth is not None and logfile.public_key == logfile.original_key and own.name == wanted.name:
        remember_landmarks(logfile, found.landmarks)
    if logfile.published and _hides_more(logfile, processed):
        withdraw(logfile.versions.exclude(sha256=processed.copy.checksums["sha256"]))
    fields = {
        "status": Logfile.Status.READY,
        **facts_of(found),
        "phone": without_controls(found.phone)[:200] or logfile.phone,
        "notes": found.notes + _pseudonymising_notes(logfile, processed.copy),
    }
    for name, value in fields.items():
        setattr(logfile, name, value)
    logfile.save()
    use_copy(logfile, processed.copy)
    if truth is not None and not _same_landmarks(truth, processed.copy.truth):
        with storing() as new_keys:
            use_copy(logfile, copy_with(truth, logfile, format_of(logfile.competition), new_keys))
    # When a recording is read again, its floor may have another number.
    if not logfile.separate_truth and not _same_landmarks(found.landmarks, landmarks_of(logfile)):
        set_landmarks(logfile, found.landmarks)


def use_copy(logfile: Logfile, copy: PublicCopy) -> None:
    if logfile.public_key not in (logfile.original_key, copy.key):
        discard_unused(logfile.public_key)
    # An imported draft may have releases with the names that are now replaced.
    if logfile.published and copy.pseudonymised_with != logfile.pseudonymised_with:
        withdraw(logfile.versions.exclude(key=""))
    fields = {"public_key": copy.key, "pseudonymised_with": copy.pseudonymised_with, **copy.checksums}
    for name, value in fields.items():
        setattr(logfile, name, value)
    logfile.save(update_fields=fields)


def save_span(logfile: Logfile, found: Survey) -> None:
    """Save only the span. The public copy stays as it is, since teams may have it already."""
    if found.span and found.span != logfile.span:
        notes = list(dict.fromkeys([*logfile.notes, *found.notes]))
        change(
            logfile,
            {"start": found.span.start, "end": found.span.end, "wifi_gaps": found.wifi_gaps, "notes": notes},
        )
    outdate_boards(logfile.competition)


def set_landmarks(logfile: Logfile, landmarks: Track, labels: Sequence[str] | None = None) -> None:
    """Replace a logfile's landmarks. Without `labels`, each keeps the label of the old one at its time."""
    if labels is None:
        before = dict(logfile.landmarks.exclude(label="").values_list("time", "label"))
        labels = [before.get(time, "") for time in landmarks.time.tolist()]
    logfile.landmarks.all().delete()
    absent = [None] * len(landmarks)
    floors = landmarks.floor.tolist() if landmarks.has_floors else absent
    buildings = absent if landmarks.building is None else landmarks.building.tolist()
    rows = zip(
        landmarks.time.tolist(), landmarks.x.tolist(), landmarks.y.tolist(), floors, buildings, strict=True
    )
    Landmark.objects.bulk_create(
        Landmark(logfile=logfile, label=label, **dict(zip(LANDMARK_FIELDS, row, strict=True)))
        for row, label in zip(rows, labels, strict=True)
    )


@transaction.atomic
def mark_failed(logfile_id: int, causes: list[str]) -> None:
    """Mark a logfile as failed. One that is already published keeps its public copy."""
    row = Logfile.objects.filter(pk=logfile_id)
    row.update(notes=causes, status=Logfile.Status.READY)
    row.filter(published=None).update(status=Logfile.Status.FAILED)


def _pseudonymising_notes(logfile: Logfile, copy: PublicCopy) -> list[str]:
    """Notes on the lines that pseudonymising dropped. An evaluation copy lacks such lines anyway."""
    if not copy.left_out or logfile.role == Logfile.Role.EVALUATION:
        return []
    return [f"Garbled lines and added comments may hold names, and are not published: {copy.left_out}."]


def _hides_more(logfile: Logfile, processed: Processed) -> bool:
    """Whether an evaluation logfile's copy changes for another reason than that a tag was approved."""
    is_changed = logfile.sha256 != processed.copy.checksums["sha256"]
    gains_lines = processed.survey.held_back.keys() < logfile.held_back.keys()
    return logfile.role == Logfile.Role.EVALUATION and is_changed and not gains_lines


def _same_landmarks(first: Track, second: Track | None) -> bool:
    return second is not None and format_truth_csv(first) == format_truth_csv(second)

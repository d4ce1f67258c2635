"""Changes to the ground truth. They reach a board when its phase is rescored."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from posiboard.accounts.models import User
from posiboard.competitions.services.records import audit, change, lock
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import storing
from posiboard.datasets import processing
from posiboard.datasets.copies import require_no_copy
from posiboard.datasets.files import Incoming
from posiboard.datasets.findings import truth_faults
from posiboard.datasets.formats import format_of
from posiboard.datasets.leaks import require_not_in_public_files
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.selectors import LANDMARK_FIELDS, landmarks_of, track_of
from posiboard.datasets.services.former import remember_landmarks
from posiboard.datasets.services.processed import set_landmarks, use_copy
from posiboard_scoring.errors import InputError, Problem, raise_if_any
from posiboard_scoring.reading.labels import NO_LABELS, Labels, read_labels
from posiboard_scoring.reading.truth import read_truth_csv
from posiboard_scoring.rules import Rules
from posiboard_scoring.track import Track

_MOST_CSV_BYTES = 20_000_000


def read_truth(file: Incoming, rules: Rules) -> Track:
    return read_truth_csv(file.read(_MOST_CSV_BYTES), file.name, rules)


def read_truth_labels(file: Incoming, rules: Rules) -> Labels:
    return read_labels(file.read(_MOST_CSV_BYTES), file.name, rules)


def set_truth(logfile: Logfile, landmarks: Track, labels: Labels = NO_LABELS) -> None:
    with _replacing_truth(logfile, landmarks, labels):
        pass


def replace_truth(logfile: Logfile, actor: User | None, file: Incoming) -> None:
    rules = logfile.competition.rules
    with _replacing_truth(logfile, read_truth(file, rules), read_truth_labels(file, rules)):
        audit(logfile.competition, actor, f"Replaced the truth of {logfile.original_name} with {file.name}.")


def correct_landmark(landmark: Landmark, actor: User | None, reason: str, **values: Any) -> None:
    """`values` are any of time, floor, building and the two axes of the competition's coordinates."""
    if not reason.strip():
        raise InputError("Give a reason for the correction.")
    logfile = landmark.logfile
    kind = logfile.competition.rules.coordinates
    field_of = {name: name for name in values} | {kind.x_name: "x", kind.y_name: "y"}
    landmark.refresh_from_db(fields=[*LANDMARK_FIELDS, "excluded"])
    before = {name: getattr(landmark, name) for name in LANDMARK_FIELDS}
    after = before | {field_of[name]: value for name, value in values.items()}
    if after == before:
        return
    if not (kind.in_range(after["x"], after["y"]) and math.isfinite(after["time"])):
        raise InputError(f"A landmark needs a time in seconds and a position in {kind.title}.")
    if not kind.is_set(after["x"], after["y"]):
        raise InputError(f"In {kind.title}, 0,0 means no position. Exclude the landmark instead.")
    raise_if_any(
        f"The other landmarks of this logfile name a {name}, so this one must too."
        for name in ("floor", "building")
        if after[name] is None and logfile.landmarks.exclude(pk=landmark.pk).exclude(**{name: None}).exists()
    )
    changes = ", ".join(
        f"{name} from {before[field_of[name]]} to {value}"
        for name, value in values.items()
        if before[field_of[name]] != value
    )
    with _changing_landmark(landmark, after):
        _audit(landmark, actor, "Corrected", f"{changes}. {reason}")


def exclude_landmark(landmark: Landmark, actor: User | None, reason: str) -> None:
    """Exclude a landmark from the scoring. An empty reason makes it count again."""
    landmark.refresh_from_db(fields=[*LANDMARK_FIELDS, "excluded"])
    if reason.strip() != landmark.excluded:
        with _changing_landmark(landmark, {"excluded": reason.strip()}):
            verb = "Excluded" if landmark.excluded else "Restored"
            _audit(landmark, actor, verb, reason or "it counts again.")


@contextmanager
def _replacing_truth(logfile: Logfile, landmarks: Track, labels: Labels) -> Iterator[None]:
    if logfile.published:
        faults = truth_faults(logfile.competition, logfile, landmarks)
        raise_if_any(Problem(fault, logfile.original_name) for fault in faults)
    with _changing_truth(logfile, landmarks, new=landmarks):
        set_landmarks(logfile, landmarks, labels.landmarks)
        if labels.carried:
            change(logfile, {"carried": labels.carried})
        yield


@contextmanager
def _changing_landmark(landmark: Landmark, fields: dict[str, Any]) -> Iterator[None]:
    logfile = landmark.logfile
    coordinates = logfile.competition.rules.coordinates
    values = vars(landmark) | fields
    row = tuple(values[name] for name in LANDMARK_FIELDS)
    new = [] if values["excluded"] else [row]
    others = logfile.landmarks.filter(excluded="").exclude(pk=landmark.pk).values_list(*LANDMARK_FIELDS)
    counted = track_of([*others, *new], coordinates)
    # Mending several faults takes several steps, so only the step that brings the first one is refused.
    if logfile.published and new and not truth_faults(logfile.competition, logfile, landmarks_of(logfile)):
        raise_if_any(truth_faults(logfile.competition, logfile, counted))
    with _changing_truth(logfile, counted, track_of(new, coordinates)):
        change(landmark, fields)
        yield


@contextmanager
def _changing_truth(logfile: Logfile, counted: Track, new: Track) -> Iterator[None]:
    """A transaction that changes a logfile's counted landmarks to `counted`, of which `new` are new.

    Changing a published logfile publishes the change, so the checks of publishing apply. Files are read and
    written before the transaction, which keeps it short.
    """
    competition, is_hidden = logfile.competition, logfile.role == Logfile.Role.EVALUATION
    if logfile.published and logfile.role != Logfile.Role.TRAINING:
        _require_asked_samples(logfile, new)
    if logfile.published and is_hidden and len(new) and not competition.truth_released:
        require_not_in_public_files(competition, new)
    with storing() as new_keys:
        copy = None
        if logfile.public_key and not is_hidden:
            copy = processing.copy_with(counted, logfile, format_of(competition), new_keys)
        seen = (logfile.published, logfile.public_key)
        with transaction.atomic():
            lock(competition)
            change(logfile, {"separate_truth": True})
            if seen != (logfile.published, logfile.public_key):
                raise ConflictError("This logfile has just changed. Try again.")
            if len(new):
                remember_landmarks(logfile, landmarks_of(logfile, with_excluded=True))
            yield
            if logfile.published and len(new):
                require_no_copy(logfile)
            if copy:
                use_copy(logfile, copy)


def _require_asked_samples(logfile: Logfile, new: Track) -> None:
    matching = logfile.competition.rules.matching
    asked = logfile.landmarks.values_list("time", flat=True)
    if matching.publishes_samples and (others := sorted({*new.time.tolist()}.difference(asked))):
        cause = (
            f"Teams have been told which samples to estimate, and {matching.named(others[0])} is not among "
            "them. Only the positions can change."
        )
        raise InputError(Problem(cause, logfile.original_name))


def _audit(landmark: Landmark, actor: User | None, verb: str, detail: str) -> None:
    logfile = landmark.logfile
    name = logfile.competition.rules.matching.named(landmark.time)
    audit(logfile.competition, actor, f"{verb} the landmark at {name} of {logfile.original_name}: {detail}")

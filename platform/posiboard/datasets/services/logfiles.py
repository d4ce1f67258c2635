"""Taking logfiles in, and removing them."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import PurePosixPath

from django.conf import settings
from django.db import transaction
from django.db.models import ProtectedError, QuerySet

from posiboard.accounts.models import User
from posiboard.competitions.hooks import has_entrants
from posiboard.competitions.models import Competition, Phase
from posiboard.competitions.services.records import audit, change, lock, outdate_boards
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import store, storing
from posiboard.datasets import jobs, processing
from posiboard.datasets.files import Incoming, unpacked
from posiboard.datasets.formats import format_of
from posiboard.datasets.leaks import require_role_fits
from posiboard.datasets.models import Logfile, ReleasedFile
from posiboard.datasets.privacy import pseudonyms_for
from posiboard.datasets.selectors import role_of
from posiboard.datasets.services.former import remember_logfiles
from posiboard.datasets.services.processed import save_processed
from posiboard.datasets.services.truth import read_truth, read_truth_labels, set_truth
from posiboard.datasets.services.versions import discard_unused, withdraw
from posiboard_scoring.errors import InputError, Problem, raise_if_any
from posiboard_scoring.formats.base import Format
from posiboard_scoring.formats.registry import recognise, refuse_another_format, require_format
from posiboard_scoring.logfile.names import may_be_recording
from posiboard_scoring.reading.findings import listed
from posiboard_scoring.reading.labels import Labels
from posiboard_scoring.reading.text import without_controls
from posiboard_scoring.reading.truth import truth_logfile_name
from posiboard_scoring.rules import Rules
from posiboard_scoring.track import Track

NUMBERED = re.compile(r"logfile\d{2,4}", re.IGNORECASE)


@dataclass(frozen=True)
class Delivery:
    """An upload whose files are stored, and whose rows are not yet saved."""

    role: str
    logfiles: list[Logfile]
    #: Ground truth that came without a logfile, by the name of its CSV.
    truths: dict[str, Track]
    labels: dict[str, Labels]

    def truth_by_key(self) -> dict[str, Track]:
        """The truth of the logfiles that came with a CSV, by the storage key of their original."""
        by_stem = _by_stem(self.logfiles)
        owners = ((_candidates(name, by_stem), landmarks) for name, landmarks in self.truths.items())
        return {found[0].original_key: landmarks for found, landmarks in owners if len(found) == 1}


def receive_logfiles(
    competition: Competition, actor: User | None, role: str, files: Iterable[Incoming]
) -> list[str]:
    """Store logfiles and ground-truth CSVs, also from ZIPs, all or none. The worker then processes them.

    Returns the names of the ZIPs' other files, such as a README, which are passed over.
    """
    chosen, format = list(files), format_of(competition)
    require_wanted(chosen, format)
    with storing() as new_keys:
        with unpacked(chosen) as found:
            others = [file for file in found if not is_wanted(file, format)]
            raise_if_any(
                _why_unwanted(file, format) for file in others if _is_misnamed_recording(file, format)
            )
            require_role_fits(role, (file for file in found if is_wanted(file, format)))
            delivery = store_delivery(role, found, new_keys, format, competition.rules)
        if not delivery.logfiles and not delivery.truths:
            raise InputError("The upload holds no logfile and no ground truth.")
        with transaction.atomic():
            # Beside recordings, truth that names none of them is more likely misnamed.
            recorded = competition.logfiles.filter(role=role).exclude(original_key="")
            alone = not (delivery.logfiles or recorded.exists())
            save_delivery(competition, delivery, truth_may_stand_alone=alone)
            jobs.process_logfile.enqueue_all({"logfile_id": logfile.pk} for logfile in delivery.logfiles)
            names = [*(logfile.original_name for logfile in delivery.logfiles), *delivery.truths]
            audit(competition, actor, f"Uploaded for {role}: {', '.join(names)}.")
    return [file.name for file in others]


def require_wanted(files: Iterable[Incoming], format: Format) -> None:
    raise_if_any(
        _why_unwanted(file, format)
        for file in files
        if not (is_wanted(file, format) or file.path.suffix.lower() == ".zip")
    )


def is_wanted(file: Incoming, format: Format) -> bool:
    return format.is_recording(file.name) or truth_logfile_name(file.path.name) is not None


def store_delivery(
    role: str, files: Iterable[Incoming], new_keys: list[str], format: Format, rules: Rules
) -> Delivery:
    """Store an upload's files, with no database access.

    Files of other kinds, such as a README, are skipped.
    """
    if role not in Logfile.Role.values:
        raise InputError("Choose the logfiles' role: training, validation or evaluation.")
    wanted = []
    for file in files:
        if is_wanted(file, format):
            wanted.append(file)
        elif may_be_recording(file.name):
            with file.open() as content:
                refuse_another_format(format, content, file.name)
    truths = {file.name: read_truth(file, rules) for file in wanted if truth_logfile_name(file.path.name)}
    recordings = [file for file in wanted if file.name not in truths]
    for file in recordings:
        file.require_at_most(settings.LOGFILE_LIMIT)
    raise_if_any(problem for file in recordings for problem in _format_problems(file, format))
    logfiles = []
    stems = Counter(_stem(file.name).casefold() for file in recordings)
    for file in recordings:
        with file.copied() as copy:
            new_keys.append(store("logfiles", copy))
        # Files of one name are told apart by their folders.
        folders = file.path.parent.parts if stems[_stem(file.name).casefold()] > 1 else ()
        name = _public_name(role, "_".join([*folders, _stem(file.name)]))
        logfiles.append(
            Logfile(
                role=role,
                name=name,
                original_name=without_controls(file.name)[-500:],
                original_key=new_keys[-1],
            )
        )
    labels = {file.name: read_truth_labels(file, rules) for file in wanted if file.name in truths}
    return Delivery(role, logfiles, truths, labels)


def save_delivery(
    competition: Competition, delivery: Delivery, *, truth_may_stand_alone: bool = False
) -> None:
    """Save an upload's rows.

    Truth with no logfile is scored too, for teams that get the logfile elsewhere.
    """
    if truth_may_stand_alone:
        recorded = {_stem(each.original_name).casefold() for each in delivery.logfiles}
        alone = (
            name for name in delivery.truths if (truth_logfile_name(name) or "").casefold() not in recorded
        )
        added = [_without_recording(delivery.role, name) for name in alone]
        delivery = replace(delivery, logfiles=[*delivery.logfiles, *added])
    lock(competition)
    earlier = competition.logfiles.filter(role=delivery.role, replaces="")
    uploaded = [logfile.original_name for logfile in delivery.logfiles]
    delete_logfiles(earlier.filter(status=Logfile.Status.FAILED, original_name__in=uploaded))
    logfiles = [*earlier.defer("fingerprint"), *delivery.logfiles]
    names = Counter(
        name
        for logfile in logfiles
        for name in {logfile.name.casefold(), logfile.original_name.casefold()}
        if name
    )
    raise_if_any(
        Problem(
            f"Another {delivery.role} logfile has this name. Rename this one, or replace or remove that.",
            logfile.original_name,
        )
        for logfile in delivery.logfiles
        if names[logfile.name.casefold()] > 1 or names[logfile.original_name.casefold()] > 1
    )
    for logfile in delivery.logfiles:
        logfile.competition = competition
        logfile.save()
    by_stem = _by_stem(logfiles)
    for name, landmarks in delivery.truths.items():
        logfile = _logfile_for(name, by_stem)
        if logfile.landmarks.exists():
            cause = (
                f"{logfile.original_name} has landmarks already. To replace them, with their corrections and "
                "exclusions, upload this file on that logfile's page."
            )
            raise InputError(Problem(cause, name))
        set_truth(logfile, landmarks, delivery.labels[name])


def remove_logfile(logfile: Logfile, actor: User | None) -> None:
    remove_logfiles(logfile.competition, actor, Logfile.objects.filter(pk=logfile.pk))


@transaction.atomic
def remove_logfiles(competition: Competition, actor: User | None, logfiles: QuerySet[Logfile]) -> None:
    """Remove logfiles, all or none. They are withdrawn from every release, and their replacements go too."""
    lock(competition)
    if not (names := list(logfiles.values_list("role", "original_name"))):
        raise ConflictError("This logfile has just been removed.")
    published = logfiles.exclude(published=None)
    for role in Logfile.Role.values:
        of_role = published.filter(role=role)
        who = who_has_submitted(competition, role)
        if who and (staying := list(of_role.values_list("name", flat=True))):
            raise ConflictError(
                f"{who} submitted estimates for {listed(staying)}, so everything stays. "
                "A logfile can be replaced, and its landmarks can be excluded."
            )
        delete_logfiles(competition.logfiles.filter(role=role, replaces__in=of_role.values("name")))
    audit(
        competition, actor, f"Removed {listed([f'the {role} logfile {name}' for role, name in names], 200)}."
    )
    remember_logfiles(competition, logfiles)
    try:
        delete_logfiles(logfiles)
    except ProtectedError:
        which = "this logfile" if len(names) == 1 else "one of these logfiles"
        raise ConflictError(f"Teams have begun trials on {which}, so it stays.") from None
    outdate_boards(competition)


def delete_logfiles(logfiles: QuerySet[Logfile]) -> None:
    """Delete logfiles and their files. Call this with the competition locked."""
    withdraw(ReleasedFile.objects.filter(logfile__in=logfiles))
    discard_unused(*chain(*logfiles.values_list("original_key", "public_key")))
    logfiles.defer("fingerprint").delete()


def approve_tags(competition: Competition, actor: User | None, tags: Iterable[str]) -> None:
    """Let lines with these unknown tags into the public copies, unless one of them gives a landmark away."""
    approved = set(tags)
    action = f"Approved for publishing the tags {', '.join(sorted(approved))}."
    _change_tags(competition, actor, approved.union(competition.approved_tags), action)


def withdraw_tag(competition: Competition, actor: User | None, tag: str) -> None:
    """Withdraw a tag's approval. Logfiles that were refused because of its lines are processed again."""
    _change_tags(competition, actor, {*competition.approved_tags} - {tag}, f"Held back the tag {tag} again.")


def _change_tags(competition: Competition, actor: User | None, tags: set[str], action: str) -> None:
    """Set the approved tags. The public copies are made first, so that a refusal changes nothing."""
    before, format = set(competition.approved_tags), format_of(competition)
    hidden = competition.logfiles.filter(role=Logfile.Role.EVALUATION)

    def affected() -> list[Logfile]:
        ready = hidden.filter(status=Logfile.Status.READY).defer("fingerprint")
        return [each for each in ready if (tags ^ before) & {*each.held_back, *each.counts}]

    with storing() as new_keys:
        copies = {
            logfile: processing.process(logfile, tags, new_keys, format, pseudonyms_for(logfile))
            for logfile in affected()
        }
        with transaction.atomic():
            lock(competition)
            if set(competition.approved_tags) != before or set(affected()) != copies.keys():
                raise ConflictError("The logfiles or their tags changed meanwhile. Try again.")
            change(competition, {"approved_tags": sorted(tags)})
            for logfile, copy in copies.items():
                lock(logfile)
                save_processed(logfile, copy)
            if before - tags:
                refused = list(hidden.filter(status=Logfile.Status.FAILED).values_list("pk", flat=True))
                hidden.filter(pk__in=refused).update(status=Logfile.Status.PROCESSING)
                jobs.process_logfile.enqueue_all({"logfile_id": pk} for pk in refused)
            audit(competition, actor, action)


def who_has_submitted(competition: Competition, role: str) -> str:
    """A phrase that names who has submitted estimates for logfiles of this role. Empty if nobody has."""
    phases = Phase.objects.filter(competition=competition, latest_revision__gt=0)
    if not (of_role := [phase for phase in phases if role_of(phase) == role]):
        return ""
    return "Teams have" if any(map(has_entrants, of_role)) else "A baseline, which you can remove, has"


def _without_recording(role: str, truth_name: str) -> Logfile:
    """Even for evaluation it keeps its name, as only that tells a team which of its recordings is meant."""
    path = PurePosixPath(truth_name)
    stem = truth_logfile_name(path.name) or ""
    name = _public_name(role, stem) or _plain_name(stem)
    original_name = str(path.with_name(f"{stem}.txt"))
    return Logfile(role=role, status=Logfile.Status.READY, name=name, original_name=original_name)


def _format_problems(file: Incoming, format: Format) -> tuple[Problem, ...]:
    try:
        with file.open() as content:
            require_format(format, content, file.name)
    except InputError as error:
        return error.problems
    return ()


def _is_misnamed_recording(file: Incoming, format: Format) -> bool:
    with file.open() as content:
        return may_be_recording(file.name) and recognise(content, format) is not None


def _why_unwanted(file: Incoming, format: Format) -> Problem:
    try:
        with file.open() as content:
            is_recording = refuse_another_format(format, content, file.name)
    except InputError as error:
        return error.problems[0]
    if is_recording and format.suffixes:
        cause = (
            f"It is {format.title}, so its name must end in {format.suffixes[0]}. Rename it, or leave it out."
        )
        return Problem(cause, file.name)
    kind = f"a logfile ({format.suffixes[0]})" if format.suffixes else "a recording"
    return Problem(f"It is not {kind}, a ground truth (GT_<logfile name>.csv) or a ZIP.", file.name)


def _stem(name: str) -> str:
    """The name without folders and extensions: `run` for walks/run.csv.gz."""
    return PurePosixPath(name.removesuffix(".gz")).stem


def _public_name(role: str, stem: str) -> str:
    if role == Logfile.Role.EVALUATION:
        return stem.lower() if NUMBERED.fullmatch(stem) else ""
    return _plain_name(stem)


def _plain_name(stem: str) -> str:
    return without_controls(stem).strip(" .")[:200] or "logfile"


def _by_stem(logfiles: list[Logfile]) -> dict[str, list[Logfile]]:
    found = defaultdict(list)
    for each in logfiles:
        for stem in {each.name.casefold(), _stem(each.original_name).casefold()}:
            found[stem].append(each)
    return found


def _candidates(truth_name: str, by_stem: dict[str, list[Logfile]]) -> list[Logfile]:
    named = by_stem.get((truth_logfile_name(truth_name) or "").casefold(), [])
    folder = PurePosixPath(truth_name).parent
    return [each for each in named if PurePosixPath(each.original_name).parent == folder] or named


def _logfile_for(truth_name: str, by_stem: dict[str, list[Logfile]]) -> Logfile:
    if len(found := _candidates(truth_name, by_stem)) != 1:
        stem = (truth_logfile_name(truth_name) or "").casefold()
        count = "Several logfiles are" if found else "No logfile of this role is"
        raise InputError(
            Problem(f"{count} named {stem}, so it is not clear whose truth this is.", truth_name)
        )
    return found[0]

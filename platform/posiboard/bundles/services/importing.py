"""Creates a competition from a bundle, whole or not at all."""

import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.db import transaction

from posiboard.accounts.models import User
from posiboard.bundles import file_settings, manifest
from posiboard.bundles.history import FOLDER, INDEX, reporting_damage
from posiboard.bundles.layout import TRANSMITTERS
from posiboard.bundles.services import restoring
from posiboard.competitions.models import Competition
from posiboard.competitions.schedule import early_reveals
from posiboard.competitions.services import setup
from posiboard.core.refusals import UnavailableError
from posiboard.core.storage import storing
from posiboard.datasets import processing
from posiboard.datasets.copies import conflicts
from posiboard.datasets.files import Incoming, members_of
from posiboard.datasets.findings import missing_truth
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Logfile
from posiboard.datasets.plans import read_maps, store_plans, unused_files
from posiboard.datasets.privacy import pseudonyms_of
from posiboard.datasets.services import extras, logfiles, publishing, transmitters
from posiboard.datasets.services.processed import save_processed
from posiboard.events.services import enter_event
from posiboard_scoring.errors import InputError, Problem, raise_if_any
from posiboard_scoring.reading.archives import is_junk
from posiboard_scoring.reading.transmitters import is_transmitter_list

_MOST_MANIFEST_BYTES = 2_000_000
_FOLDERS = (*Logfile.Role.values, "maps", "other", TRANSMITTERS, FOLDER)


@contextmanager
def bundle_at(path: Path) -> Iterator[list[Incoming]]:
    """The files of a folder or a ZIP."""
    if path.name.lower() == manifest.NAME:
        path = path.parent
    if path.is_dir():
        found = (Path(folder, name) for folder, _, names in os.walk(path, followlinks=True) for name in names)
        names = {file.relative_to(path).as_posix(): file for file in found if file.is_file()}
        yield [Incoming.at(file, name) for name, file in sorted(names.items()) if not is_junk(name)]
    else:
        with members_of(Incoming.at(path, path.name)) as members:
            yield members


def import_bundle(
    files: Iterable[Incoming],
    actor: User | None,
    *,
    publish: bool = False,
    slug: str | None = None,
    organizers: Iterable[User] = (),
) -> Competition:
    """Files are stored first, so that the one transaction is short and the site goes on meanwhile."""
    manifest_file, bundle = _arrange(list(files))
    # An export's competition.toml may name every logfile.
    limit = settings.LOGFILE_LIMIT if f"{FOLDER}/{INDEX}" in bundle else _MOST_MANIFEST_BYTES
    described = manifest.read_manifest(manifest_file.read(limit))
    if slug:
        described.competition["slug"] = slug
    past = restoring.open_history(bundle)
    # Do a dry run first, so that a fault in the settings shows before gigabytes are stored.
    with transaction.atomic():
        rehearsed = create_described(described, actor, ())
        _enter_event(rehearsed, actor, described)
        format, rules = format_of(rehearsed), rehearsed.rules
        # On the site that an export came from, an organizer has confirmed its reveals.
        if not past:
            raise_if_any(Problem(cause, manifest.NAME) for cause in early_reveals(rehearsed.phases.all()))
        transaction.set_rollback(True)
    described.competition["pseudonym_key"] = rehearsed.pseudonym_key

    folders = _by_folder(bundle, but_for=past.accounted_for if past else ())
    with storing() as new_keys:
        if past:
            with reporting_damage():
                past.store_files(new_keys)
        deliveries = [
            logfiles.store_delivery(role, folders[role], new_keys, format, rules)
            for role in Logfile.Role.values
        ]
        processed = _process(deliveries, rehearsed, new_keys)
        plans = store_plans(read_maps(rehearsed, folders["maps"]), new_keys)
        attachments = [
            extras.store_attachment(
                file.name[-200:], "", replace(file, name=file.name.replace("/", "_")), new_keys
            )
            for file in folders["other"]
        ]
        with transaction.atomic():
            competition = create_described(described, actor, organizers)
            for delivery in deliveries:
                logfiles.save_delivery(competition, delivery, truth_may_stand_alone=True)
            for logfile, result in processed:
                logfile.refresh_from_db()
                save_processed(logfile, result)
            extras.save_plans(competition, plans)
            for attachment in attachments:
                extras.save_attachment(competition, attachment)
            if past:
                restoring.restore(competition, past)
            for file in _transmitter_lists(folders):
                transmitters.save_transmitters(competition, file, new_keys)
            if not past:
                # An export may hold a logfile that still waits, unpublished, for its truth.
                _require_truth(competition)
                raise_if_any(each.problem for each in conflicts(competition) if each.is_leak)
            _enter_event(competition, actor, described)
            for rows, values in file_settings.changes_in(competition, described.files):
                rows.update(**values)
            if publish:
                publishing.publish(competition, actor, new_files=not (past and past.was_published))
    return competition


def passed_over(files: list[Incoming], competition: Competition) -> list[str]:
    """The files that the import ignored. An unknown folder is listed once, for all its files."""
    manifest_file, bundle = _arrange(files)
    past = restoring.open_history(bundle)
    folders = _by_folder(bundle, but_for=past.accounted_for if past else ())
    found = [f"{folder}/" for folder in folders if folder not in _FOLDERS]
    images = competition.floor_plans.values_list("name", flat=True)
    found += [f"maps/{name}" for name in unused_files(folders["maps"], images)]
    format = format_of(competition)
    for role in Logfile.Role.values:
        found += [f"{role}/{file.name}" for file in folders[role] if not logfiles.is_wanted(file, format)]
    if competition.event is None and manifest.read_manifest(manifest_file.read(_MOST_MANIFEST_BYTES)).event:
        found.append(f"[event] in {manifest.NAME} (this site's event of that name has other organizers)")
    return found


def _transmitter_lists(folders: dict[str, list[Incoming]]) -> list[Incoming]:
    if len(found := folders[TRANSMITTERS]) > 1:
        names = " and ".join(file.name for file in found[:2])
        raise InputError(f"A competition has one list of transmitters. Join {names} into one file.")
    return found


def _by_folder(bundle: dict[str, Incoming], but_for: Collection[str]) -> dict[str, list[Incoming]]:
    """The files by their top folder, and named from there."""
    folders = defaultdict(list)
    for path, file in bundle.items():
        folder, _, name = path.partition("/")
        if path not in but_for:
            folders[folder].append(replace(file, name=name))
    return folders


def _arrange(files: list[Incoming]) -> tuple[Incoming, dict[str, Incoming]]:
    """competition.toml, and by path the files in the folders beside it. A ZIP may wrap all in a folder."""
    manifests = sorted(
        (file for file in files if file.path.name.lower() == manifest.NAME),
        key=lambda file: len(file.path.parts),
    )
    if not manifests:
        near = next((file.name for file in files if file.path.name.lower().startswith("competition.")), None)
        raise InputError(f"The bundle has no {manifest.NAME}." + (f" Rename {near}." if near else ""))
    if len(manifests) > 1 and len(manifests[0].path.parts) == len(manifests[1].path.parts):
        raise InputError(
            f"It holds several bundles: {manifests[0].name} and {manifests[1].name}. Import one at a time."
        )
    root = manifests[0].path.parent
    bundle = {}
    for file in files:
        if file.path.is_relative_to(root) and len(parts := file.path.relative_to(root).parts) > 1:
            bundle["/".join([parts[0].lower(), *parts[1:]])] = file
        elif file.path.parent == root and is_transmitter_list(file.name):
            bundle[f"{TRANSMITTERS}/{file.path.name}"] = file
    return manifests[0], bundle


def create_described(
    described: manifest.Manifest, actor: User | None, organizers: Iterable[User]
) -> Competition:
    fields = described.competition
    if Competition.objects.filter(slug=fields["slug"]).exists():
        raise InputError(
            f"This site has a competition named {fields['slug']} already. Give this one another slug."
        )
    try:
        competition = setup.create_competition(actor, organizers, **fields)
        for phase in described.phases:
            setup.add_phase(competition, actor, imported=True, **phase)
    except InputError as error:
        raise InputError(*(Problem(message, manifest.NAME) for message in error.messages)) from None
    return competition


def _enter_event(competition: Competition, actor: User | None, described: manifest.Manifest) -> None:
    try:
        if described.event:
            enter_event(competition, actor, described.event)
    except InputError as error:
        raise InputError(*(Problem(f"[event]: {each}", manifest.NAME) for each in error.messages)) from None
    if competition.event is None:
        competition.announcements.update(shared=False)


def _process(
    deliveries: list[logfiles.Delivery], rehearsed: Competition, new_keys: list[str]
) -> list[tuple[Logfile, processing.Processed]]:
    processed, problems = [], list[Problem]()
    tags, format, pseudonyms = rehearsed.approved_tags, format_of(rehearsed), pseudonyms_of(rehearsed)
    public = (each for each in deliveries if each.role != Logfile.Role.EVALUATION)
    truths = {key: landmarks for each in public for key, landmarks in each.truth_by_key().items()}
    for logfile in (logfile for delivery in deliveries for logfile in delivery.logfiles):
        try:
            truth = truths.get(logfile.original_key)
            processed.append(
                (logfile, processing.process(logfile, tags, new_keys, format, pseudonyms, truth))
            )
        except UnavailableError:
            raise
        except InputError as error:
            problems += error.problems
    raise_if_any(problems)
    return processed


def _require_truth(competition: Competition) -> None:
    without = competition.logfiles.exclude(role=Logfile.Role.TRAINING).filter(landmarks=None)
    raise_if_any(Problem(missing_truth(each), f"{each.role}/{each.original_name}") for each in without)

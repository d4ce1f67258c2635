"""The [[files]] tables of competition.toml: the access, venue and credit of the files at some paths."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any

from django.db.models import QuerySet

from posiboard.competitions.models import Competition
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Attachment, FloorPlan, Logfile, SharedFile
from posiboard.datasets.plans import in_use
from posiboard_scoring.errors import InputError

KEYS: dict[str, type | tuple[str, ...]] = {
    "paths": list,
    "access": tuple(SharedFile.Access.values),
    "pass_on": bool,
    "venue": str,
    "credit": str,
}
_SETTINGS = [key for key in KEYS if key != "paths"]
_LONGEST = {"venue": 100, "credit": 200}
_File = Logfile | FloorPlan | Attachment


def tables_of(competition: Competition) -> list[dict[str, Any]]:
    paths = defaultdict(list)
    for file, path, _ in _with_paths(competition):
        values = ((name, getattr(file, name, None)) for name in _SETTINGS)
        if settings := tuple((name, value) for name, value in values if value not in (None, "")):
            paths[settings].append(path)
    return [{"paths": sorted(each), **dict(settings)} for settings, each in paths.items()]


def changes_in(
    competition: Competition, tables: list[dict[str, Any]]
) -> Iterator[tuple[QuerySet[Any], dict[str, Any]]]:
    """Files and their settings. A path that fits no file is refused, as a slip would leave a file public."""
    by_path = _by_path(competition) if tables else {}
    for number, table in enumerate(tables, 1):
        settings = {name: table[name] for name in _SETTINGS if name in table}
        keys = defaultdict(list)
        for pattern in table["paths"]:
            if not (files := _fitting(pattern, by_path)):
                raise InputError(f"[[files]] {number}: No logfile, map or other file is at {pattern}.")
            for file in files:
                keys[type(file)].append(file.pk)
        if settings.keys() & {"venue", "credit"} and keys.keys() != {Logfile}:
            raise InputError(f"[[files]] {number}: Only logfiles have a venue and a credit.")
        for name, most in _LONGEST.items():
            if len(text := settings.get(name, "")) > most or "\0" in text:
                raise InputError(f"[[files]] {number}: {name} must be text of at most {most} characters.")
        for model, pks in keys.items():
            yield model._base_manager.filter(pk__in=pks), settings


def _by_path(competition: Competition) -> dict[str, list[_File]]:
    """The files by path. Where a published name and an original name collide, the published one wins."""
    exported, uploaded = defaultdict(list), defaultdict(list)
    for file, path, original_path in _with_paths(competition):
        exported[path].append(file)
        uploaded[original_path or path].append(file)
    return {**uploaded, **exported}


def _fitting(pattern: str, by_path: dict[str, list[_File]]) -> list[_File]:
    """The files at that path, or in that folder. * stands for any text."""
    path = unicodedata.normalize("NFC", pattern.strip().replace("\\", "/")).removeprefix("./").rstrip("/")
    if exact := by_path.get(pattern) or by_path.get(path):
        return exact
    wanted = path.casefold().replace("[", "[[]").replace("?", "[?]")
    fitting = (
        each
        for each in by_path
        if fnmatchcase(each.casefold(), wanted) or fnmatchcase(each.casefold(), f"{wanted}/*")
    )
    return [file for each in fitting for file in by_path[each]]


def _with_paths(competition: Competition) -> Iterator[tuple[_File, str, str]]:
    """Each file with its path in an export, and for a logfile that under its original name."""
    suffix_of = format_of(competition).suffix_of
    logfiles = competition.logfiles.filter(replaces="").exclude(status=Logfile.Status.FAILED)
    for each in logfiles.defer("fingerprint"):
        name = each.name and each.name + suffix_of(each.original_name)
        yield each, f"{each.role}/{name or each.original_name}", f"{each.role}/{each.original_name}"
    yield from ((plan, f"maps/{plan.name}", "") for plan in in_use(competition.floor_plans.all()))
    yield from ((each, f"other/{each.name}", "") for each in competition.attachments.exclude(key=""))

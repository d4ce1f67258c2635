"""The files that a competition hands out, under the paths that they have in its ZIP."""

import hashlib
import io
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any, NamedTuple
from urllib.parse import quote

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from django.utils.http import RFC3986_SUBDELIMS

from posiboard.competitions.models import Competition
from posiboard.core.streaming import Part, Stored, file_response, zip_parts
from posiboard.datasets.access import EVERY_FILE, includes_site
from posiboard.datasets.files import checksums
from posiboard.datasets.formats import format_of
from posiboard.datasets.labels import labelled, labels_of
from posiboard.datasets.models import Attachment, FloorPlan, Logfile
from posiboard.datasets.plans import in_use
from posiboard.datasets.selectors import open_roles, public_site_of, published_logfiles, scored_landmarks
from posiboard_scoring.floormap import Calibration, format_calibrations
from posiboard_scoring.reading import plan_folders
from posiboard_scoring.reading.labels import NO_LABELS, format_labelled_truth
from posiboard_scoring.reading.truth import NOTHING_COUNTS, truth_logfile_name
from posiboard_scoring.submission.writing import template

CALIBRATIONS = "maps.cal"
_TEMPLATE = "template.csv"


class Download(NamedTuple):
    slug: str
    #: Its folder: a logfile's role, "maps" or "other"; "truth" for the released truth.
    role: str
    name: str
    content: Part
    size: int
    sha256: str
    crc32: int
    #: The logfile whose public copy or truth it is.
    logfile_id: int | None = None
    #: The plan or attachment that it is a copy of, or the plan whose size it gives.
    source: FloorPlan | Attachment | None = None
    #: The number of the data release that it is taken from. None for the file as it is now.
    release: int | None = None

    @property
    def path(self) -> str:
        return f"{self.role}/{self.name}"

    @property
    def is_generated(self) -> bool:
        """Whether it is made from tables, and not a stored file."""
        return isinstance(self.content, bytes)

    @property
    def url(self) -> str:
        return _files_url(self.slug, self.release) + quote(self.path, RFC3986_SUBDELIMS + "/~:@")

    def response(self, request: HttpRequest) -> HttpResponseBase:
        return file_response(request, [self.content], self.name.rpartition("/")[2], self.sha256)


@lru_cache(maxsize=64)
def _files_url(slug: str, release: int | None) -> str:
    """What the URLs of all files start with. `reverse` is too slow to call for each of thousands."""
    route, more = ("datasets:released-file", [release]) if release else ("datasets:file", [])
    return reverse(route, args=[slug, *more, "-"]).removesuffix("-")


class _Copy(NamedTuple):
    """The fields of a logfile that its download needs. Thousands of models would be slow to make."""

    pk: int
    role: str
    name: str
    original_name: str
    public_key: str
    size: int
    sha256: str
    crc32: int


def public_downloads(competition: Competition, files: Q = EVERY_FILE) -> list[Download]:
    """Those of the `files` that can be downloaded now. See `access` for choices of files."""
    if not competition.published:
        return []
    found = published_downloads(competition, open_roles(competition), files)
    return found + (truth_downloads(competition, files) if competition.truth_released else [])


def published_downloads(
    competition: Competition, roles: Iterable[str], files: Q = EVERY_FILE
) -> list[Download]:
    """What a data release holds, which is never the truth of evaluation logfiles."""
    found: list[Download] = []
    for role in roles:
        found += _of_role(competition, role, published_logfiles(competition).filter(files, role=role))
        found += _allowed_template(competition, role, files)
    return found + _maps(competition, files) + _attachments(competition, files)


def download_at(competition: Competition, path: str, files: Q = EVERY_FILE) -> Download | None:
    """One of `public_downloads`, without making the others."""
    folder, _, name = path.partition("/")
    stems = {name[:end] for end, letter in enumerate(f"{name}.") if letter == "."}
    named = Q(name__in=stems) | Q(name=truth_logfile_name(name) or name)
    found = []
    if folder in open_roles(competition):
        found = _of_role(
            competition, folder, published_logfiles(competition).filter(files, named, role=folder)
        )
        found += _allowed_template(competition, folder, files) if name == _TEMPLATE else []
    elif competition.published and folder == "truth" and competition.truth_released:
        found = truth_downloads(competition, files & named)
    elif competition.published and folder in ("maps", "other"):
        found = _maps(competition, files) if folder == "maps" else _attachments(competition, files)
    return next((each for each in found if each.path == path), None)


def downloads_of(competition: Competition, logfiles: QuerySet[Logfile]) -> list[Download]:
    """The downloads of these published logfiles, with their truth files unless those are hidden."""
    found = []
    for role in Logfile.Role.values:
        found += _of_role(competition, role, logfiles.filter(role=role))
    if competition.truth_released:
        found += truth_files(competition, "truth", logfiles.filter(role=Logfile.Role.EVALUATION))
    return found


def extra_downloads(competition: Competition, files: Q = EVERY_FILE) -> list[Download]:
    """The maps and other files."""
    return _maps(competition, files) + _attachments(competition, files) if competition.published else []


def truth_downloads(competition: Competition, files: Q = EVERY_FILE) -> list[Download]:
    """The hidden truth under the published names. For organizers, until it is released."""
    logfiles = published_logfiles(competition).filter(files, role=Logfile.Role.EVALUATION)
    return truth_files(competition, "truth", logfiles)


def truth_files(competition: Competition, folder: str, logfiles: QuerySet[Logfile]) -> list[Download]:
    """The ground-truth CSVs of logfiles that all have one role."""
    if not (rows := sorted(logfiles.order_by().values_list("name", "pk", "role"))):
        return []
    tracks, rules = scored_landmarks(logfiles), competition.rules
    labels = labels_of(logfiles, tracks)

    def content(name: str) -> bytes:
        if name not in tracks:
            return NOTHING_COUNTS
        return format_labelled_truth(tracks[name], labels.get(name, NO_LABELS), rules)

    return [
        _generated_download(competition, folder, f"GT_{name}.csv", content(name), logfile_id=pk)
        for name, pk, role in rows
        if name in tracks or role != Logfile.Role.TRAINING
    ]


def logfile_downloads(competition: Competition, logfiles: QuerySet[Logfile]) -> list[Download]:
    """The public copies of those of these logfiles that have one."""
    return _copy_downloads(competition, _copies(logfiles))


def logfile_download(competition: Competition, logfile: Logfile) -> Download:
    return _copy_downloads(competition, [logfile])[0]


def map_downloads(competition: Competition, plans: Iterable[FloorPlan]) -> list[Download]:
    """The maps for `read_floor_maps`: a folder for a site's plan, and one .cal file for the rest."""
    found, calibrations = [], []
    for plan in in_use(plans):
        found.append(_stored(competition, "maps", plan.name, plan.key, plan))
        if plan.site:
            found += _beside_the_image(competition, plan)
        else:
            calibrations.append(plan.calibration)
    return found + calibration_downloads(competition, calibrations)


def calibration_downloads(
    competition: Competition, calibrations: Sequence[Calibration], release: int | None = None
) -> list[Download]:
    if not calibrations:
        return []
    return [
        _generated_download(
            competition, "maps", CALIBRATIONS, format_calibrations(calibrations).encode(), release=release
        )
    ]


def checksum_list(downloads: Iterable[Download]) -> str:
    """A list of checksums for `sha256sum --check`."""
    return "".join(f"{download.sha256}  {download.path}\n" for download in downloads)


def _of_role(competition: Competition, role: str, logfiles: QuerySet[Logfile]) -> list[Download]:
    # Sorted in Python, so that a ZIP has the same bytes on every database.
    found = _copy_downloads(competition, sorted(_copies(logfiles.order_by()), key=attrgetter("name")))
    if role == Logfile.Role.EVALUATION:
        return found
    # A recording that names its floor does not have the number that the organizers gave it.
    names_floors = bool(format_of(competition).floor_numbers)
    return found + truth_files(
        competition,
        role,
        logfiles if names_floors else logfiles.filter(Q(separate_truth=True) | labelled(logfiles)),
    )


def _copies(logfiles: QuerySet[Logfile]) -> Iterator[_Copy]:
    return map(_Copy._make, logfiles.exclude(public_key="").values_list(*_Copy._fields))


def _copy_downloads(competition: Competition, logfiles: Iterable[Logfile | _Copy]) -> list[Download]:
    suffix_of = format_of(competition).suffix_of
    return [
        Download(
            competition.slug,
            each.role,
            (each.name or "logfile") + suffix_of(each.original_name),
            Stored(each.public_key, each.size),
            each.size,
            each.sha256,
            each.crc32,
            each.pk,
        )
        for each in logfiles
    ]


def _maps(competition: Competition, files: Q) -> list[Download]:
    return map_downloads(competition, competition.floor_plans.filter(files).exclude(published=None))


def _attachments(competition: Competition, files: Q) -> list[Download]:
    attachments = competition.attachments.filter(files).exclude(published=None).exclude(key="")
    return [_stored(competition, "other", each.name, each.key, each) for each in attachments]


def _allowed_template(competition: Competition, role: str, files: Q) -> list[Download]:
    if role == Logfile.Role.TRAINING or not includes_site(files, competition, role):
        return []
    return template_downloads(competition, Logfile.Role(role))


def _beside_the_image(competition: Competition, plan: FloorPlan) -> Iterator[Download]:
    folder = plan.name.rpartition("/")[0]
    # The origin is a corner, and (x, y) the centre.
    size = plan_folders.format_size(2 * plan.x, 2 * plan.y)
    yield _generated_download(competition, "maps", f"{folder}/{plan_folders.INFO}", size, source=plan)
    if plan.geojson_key:
        name, sums = f"{folder}/{plan_folders.SHAPES}", plan.geojson_checksums
        yield Download(
            competition.slug, "maps", name, Stored(plan.geojson_key, sums["size"]), **sums, source=plan
        )


def zip_response(request: HttpRequest, downloads: Sequence[Download], name: str) -> HttpResponseBase:
    checksum = hashlib.sha256(checksum_list(downloads).encode()).hexdigest()
    return file_response(request, zip_parts(downloads), name, checksum)


def template_downloads(competition: Competition, role: Logfile.Role) -> list[Download]:
    """`template.csv` where the rules ask for certain samples. The offline commands read them from it."""
    rules = competition.rules
    if not rules.matching.publishes_samples or rules.matching.takes_runs:
        return []
    site = public_site_of(competition, role, with_venue=False)
    return [_generated_download(competition, role, _TEMPLATE, template(site, rules))] if site.spans else []


def _stored(
    competition: Competition, folder: str, name: str, key: str, row: FloorPlan | Attachment
) -> Download:
    return Download(
        competition.slug, folder, name, Stored(key, row.size), row.size, row.sha256, row.crc32, source=row
    )


def _generated_download(
    competition: Competition, folder: str, name: str, content: bytes, **more: Any
) -> Download:
    return Download(competition.slug, folder, name, content, **checksums(io.BytesIO(content)), **more)

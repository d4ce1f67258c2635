"""Reading the data releases: their files, what changed, and whom to credit."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.http import Http404

from posiboard.competitions.models import Competition
from posiboard.core.replies import link_to
from posiboard.core.streaming import Stored
from posiboard.datasets.access import EVERY_FILE, includes_site
from posiboard.datasets.catalogue import not_hidden
from posiboard.datasets.downloads import CALIBRATIONS, Download, calibration_downloads
from posiboard.datasets.models import Logfile, Release, ReleasedFile
from posiboard.datasets.selectors import open_roles
from posiboard_scoring.reading.calibrations import read_calibrations

_MOST_AUTHORS = 10


def releases_of(competition: Competition) -> QuerySet[Release]:
    """The releases, newest first. Those of an imported draft stay hidden until it is published."""
    return competition.releases.all() if competition.published else competition.releases.none()


def release_numbered(competition: Competition, number: int) -> Release:
    if release := releases_of(competition).filter(number=number).first():
        return release
    raise Http404(f"This competition has no data release {number}.")


def open_folders(competition: Competition) -> list[str]:
    """The folders that a release shows now. A role's logfiles show only while their phase allows it."""
    return [*open_roles(competition), "maps", "other"]


def _shown_files(competition: Competition) -> QuerySet[ReleasedFile]:
    return competition.released_files.filter(folder__in=open_folders(competition))


def files_in(release: Release) -> QuerySet[ReleasedFile]:
    """The files of a release, withdrawn ones included."""
    started = _shown_files(release.competition).filter(since__lte=release.number)
    return started.filter(Q(until=None) | Q(until__gt=release.number))


def changes_in(release: Release) -> QuerySet[Any]:
    """The file versions that a release added, and the files that it dropped. See `change_of`."""
    number, files = release.number, _shown_files(release.competition)
    namesakes = release.competition.released_files.filter(folder=OuterRef("folder"), name=OuterRef("name"))
    dropped = Q(until=number) & ~Exists(namesakes.filter(since=number))
    return files.filter(Q(since=number) | dropped).annotate(is_changed=Exists(namesakes.filter(until=number)))


def change_of(file: Any, release: Release) -> str:
    """Whether one of `changes_in` was added, changed or removed."""
    return "removed" if file.until == release.number else "changed" if file.is_changed else "added"


def available_in(release: Release, files: Q) -> QuerySet[ReleasedFile]:
    competition, kept = release.competition, files_in(release).filter(withdrawn=False)
    if files == EVERY_FILE:
        return kept
    allowed = (
        Q(logfile__in=competition.logfiles.filter(files))
        | Q(plan__in=competition.floor_plans.filter(files))
        | Q(attachment__in=competition.attachments.filter(files))
    )
    roles = [role for role in Logfile.Role.values if includes_site(files, competition, role)]
    return kept.filter(allowed | Q(logfile=None, plan=None, folder__in=[*roles, "maps"]))


def release_downloads(release: Release, files: Q = EVERY_FILE, path: str | None = None) -> list[Download]:
    """A release's downloads that are among `files`, or just the one at `path`."""
    competition, rows = release.competition, available_in(release, files)
    folder, _, name = (path or "").partition("/")
    wanted = rows if path is None else rows.filter(folder=folder, name=name)
    columns = ("folder", "name", "key", "text", "size", "sha256", "crc32")
    found = []
    for folder, name, key, text, size, sha256, crc32 in sorted(wanted.values_list(*columns)):
        content = Stored(key, size) if key else text.encode()
        download = Download(
            competition.slug, folder, name, content, size, sha256, crc32, release=release.number
        )
        if (folder, name) == ("maps", CALIBRATIONS):
            found += _visible_calibrations(download, text, release, rows)
        else:
            found.append(download)
    return found


def _visible_calibrations(
    whole: Download, text: str, release: Release, rows: QuerySet[ReleasedFile]
) -> list[Download]:
    """The calibrations without those of maps that are withdrawn, or are not for this reader."""
    images = set(rows.filter(folder="maps").values_list("name", flat=True))
    if not files_in(release).filter(folder="maps").exclude(name__in=images).exists():
        return [whole]
    kept = [each for each in read_calibrations(text.encode(), CALIBRATIONS) if each.image in images]
    return calibration_downloads(release.competition, kept, release.number)


def has_changed_since(release: Release) -> bool:
    """Whether a published logfile has been corrected, or any file withdrawn, after the newest release."""
    files = files_in(release)
    same = files.filter(logfile=OuterRef("pk"), sha256=OuterRef("sha256"))
    logfiles = release.competition.logfiles.filter(role__in=open_roles(release.competition))
    recorded = logfiles.exclude(published=None).exclude(public_key="")
    return files.filter(withdrawn=True).exists() or recorded.filter(~Exists(same)).exists()


@dataclass
class ReleaseSummary:
    """A release in numbers. `files` and `size` leave out the files that were withdrawn later."""

    release: Release
    files: int = 0
    size: int = 0
    withdrawn: int = 0
    #: How many files it has added, changed and removed.
    changes: Counter[str] = field(default_factory=Counter)


def summaries(competition: Competition) -> list[ReleaseSummary]:
    """A summary of each release, newest first."""
    found = {release.number: ReleaseSummary(release) for release in releases_of(competition)}
    if not found:
        return []
    rows = list(
        _shown_files(competition).values_list("folder", "name", "since", "until", "size", "withdrawn")
    )
    starts, ends = {row[:3] for row in rows}, {(*row[:2], row[3]) for row in rows}
    counts, sizes = Counter[tuple[int, int, bool]](), Counter[tuple[int, int, bool]]()
    changes = Counter[tuple[int | None, str]]()
    for folder, name, since, until, size, withdrawn in rows:
        life = since, until or max(found) + 1, withdrawn
        counts[life] += 1
        sizes[life] += size
        changes[since, "changed" if (folder, name, since) in ends else "added"] += 1
        changes[until, "removed"] += (folder, name, until) not in starts
    for number, summary in found.items():
        lives = [life for life in counts if life[0] <= number < life[1]]
        summary.files = sum(counts[life] for life in lives if not life[2])
        summary.size = sum(sizes[life] for life in lives if not life[2])
        summary.withdrawn = sum(counts[life] for life in lives if life[2])
        summary.changes.update({kind: changes[number, kind] for kind in ("added", "changed", "removed")})
    return list(found.values())


def summary_of(release: Release) -> ReleaseSummary:
    return next(each for each in summaries(release.competition) if each.release == release)


def credits_of(release: Release) -> list[tuple[str, int]]:
    """Who recorded the release's logfiles, each with their count, the largest first."""
    competition = release.competition
    logfiles = competition.logfiles.filter(
        not_hidden(competition), pk__in=files_in(release).values("logfile")
    )
    counted = logfiles.exclude(credit="").order_by().values_list("credit").annotate(Count("pk"))
    return sorted(counted, key=lambda each: (-each[1], each[0]))


def citation_of(release: Release) -> str:
    competition, authors = release.competition, [name for name, _ in credits_of(release)]
    named = "; ".join(authors[:_MOST_AUTHORS]) + " and others" * (len(authors) > _MOST_AUTHORS)
    address = link_to("datasets:release", competition.slug, release.number)
    work = f"{competition.title}, {release} ({release.published:%Y-%m-%d}). {address}"
    return f"{named.removesuffix('.')}. {work}" if authors else work

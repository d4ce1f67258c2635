"""Recording the published data as a numbered release. Call these with the competition locked."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import validate
from posiboard.competitions.services.setup import announce
from posiboard.core.replies import link_to
from posiboard.core.streaming import Stored
from posiboard.datasets.downloads import Download, published_downloads
from posiboard.datasets.models import Attachment, FloorPlan, Logfile, Release, ReleasedFile
from posiboard.datasets.releases import change_of, changes_in, open_folders
from posiboard.datasets.services.versions import withdraw
from posiboard_scoring.reading.findings import listed

_FIELD_FOR = {FloorPlan: "plan_id", Attachment: "attachment_id"}


@dataclass(frozen=True)
class Difference:
    """How the published files differ from the newest release."""

    new: list[Download]
    #: The paths of the versions that are changed or gone, by their primary keys.
    ended: dict[int, str]

    @classmethod
    def of(cls, competition: Competition) -> "Difference":
        present = {each.path: each for each in published_downloads(competition, Logfile.Role.values)}
        newest = competition.released_files.filter(until=None).order_by()
        ended = {}
        for pk, folder, name, sha256, withdrawn in newest.values_list(
            "pk", "folder", "name", "sha256", "withdrawn"
        ):
            path = f"{folder}/{name}"
            if not withdrawn and path in present and present[path].sha256 == sha256:
                del present[path]
            else:
                ended[pk] = path
        return cls(list(present.values()), ended)

    def __bool__(self) -> bool:
        return bool(self.new or self.ended)


def record_release(competition: Competition, at: datetime, note: str = "", *, always: bool) -> Release | None:
    """Record a release. Unless `always` is set, none is made if the files are unchanged."""
    newest, difference = competition.releases.first(), Difference.of(competition)
    if newest and not (always or note or difference):
        return None
    release = Release(
        competition=competition, number=newest.number + 1 if newest else 1, published=at, note=note
    )
    validate(release).save()
    ended = competition.released_files.filter(pk__in=difference.ended)
    ended.update(until=release.number)
    # Teams never had these, so they do not get them once their phase opens.
    withdraw(ended.exclude(folder__in=open_folders(competition)))
    ReleasedFile.objects.bulk_create(_versions(difference.new, release))
    return release


def record_first_release(competition: Competition) -> None:
    """Record release 1 of a competition that was published before there were releases."""
    if competition.published and not competition.releases.exists():
        tables = (competition.logfiles, competition.floor_plans, competition.attachments)
        times = [rows.aggregate(last=Max("published"))["last"] for rows in tables]
        record_release(competition, max(filter(None, [competition.published, *times])), always=True)


def tell_teams(release: Release, actor: User | None) -> None:
    """Announce the files that this release changes or removes, if teams could have them."""
    files = list(changes_in(release).defer("text")) if release.number > 1 else []
    grown = {file.folder for file in files if change_of(file, release) == "added"}
    paths = defaultdict(list)
    for file in files:
        # A folder's template or calibrations change whenever it gains a file, which is no news.
        if file.logfile_id or file.plan_id or file.withdrawn or file.folder not in grown:
            paths[change_of(file, release)].append(f"`{file}`")
    lines = [f"{kind.capitalize()}: {listed(paths[kind])}." for kind in ("changed", "removed") if paths[kind]]
    if lines:
        competition = release.competition
        address = link_to("datasets:release", competition.slug, release.number)
        advice = f"`posiboard download {competition.slug}` fetches only the difference. See <{address}>."
        text = "\n\n".join(filter(None, [release.note, *lines, advice]))
        announce(competition, actor, f"Files have changed in {release}", text)


def _versions(downloads: Iterable[Download], release: Release) -> Iterable[ReleasedFile]:
    for each in downloads:
        owner, content = each.source, each.content
        yield ReleasedFile(
            competition_id=release.competition_id,
            since=release.number,
            folder=each.role,
            name=each.name,
            size=each.size,
            sha256=each.sha256,
            crc32=each.crc32,
            logfile_id=each.logfile_id,
            **({"key": content.key} if isinstance(content, Stored) else {"text": content.decode()}),
            **({_FIELD_FOR[type(owner)]: owner.pk} if owner else {}),
        )

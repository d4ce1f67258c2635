"""Writes the archive as a ZIP. It is put together from what is public, so nothing has to be filtered out."""

import hashlib
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from typing import IO

from django.utils import timezone

from posiboard.bundles.archive.metadata import Author, descriptions
from posiboard.bundles.archive.results import Results
from posiboard.competitions.models import Competition, Phase
from posiboard.competitions.visibility import Disclosure, disclosure
from posiboard.core.refusals import ConflictError
from posiboard.core.snapshots import snapshot
from posiboard.core.streaming import Part, Stored
from posiboard.core.zipping import Member, chunks_of, write_zip
from posiboard.datasets.access import files_to_pass_on
from posiboard.datasets.downloads import published_downloads
from posiboard.datasets.models import Logfile
from posiboard.datasets.releases import credits_of
from posiboard.datasets.selectors import open_roles

_Content = Part | Callable[[], bytes]


def obstacle_to_archive(competition: Competition) -> str | None:
    if not (competition.published and competition.truth_released):
        return "The archive holds the ground truth, so release that first, under Results."
    finals = (phase for phase in competition.phases.all() if phase.kind == Phase.Kind.FINAL)
    if sealed := [final.slug for final in finals if disclosure(final) < Disclosure.EVERYTHING]:
        return f"The archive holds the results, so reveal those of {' and '.join(sealed)} first."
    if not competition.licence:
        return "The archive needs a licence. Name the data's under Settings."
    return None


def write_archive(
    competition: Competition,
    authors: Sequence[Author],
    target: IO[bytes],
    report: Callable[[int], object] = lambda percent: None,
) -> None:
    """Write the archive, calling `report` with the progress."""
    with snapshot():
        competition.refresh_from_db()
        if cause := obstacle_to_archive(competition):
            raise ConflictError(cause)
        files = _files(competition, authors)
    write_zip(target, _members(competition.slug, files, report))


def _members(
    folder: str, files: Mapping[str, _Content], report: Callable[[int], object]
) -> Generator[Member, None, None]:
    checksums, reported = [], 0
    for done, (path, content) in enumerate(files.items(), 1):
        digest, chunks = hashlib.sha256(), chunks_of(content.key if isinstance(content, Stored) else content)
        yield f"{folder}/{path}", _passed_to(digest.update, chunks)
        checksums.append(f"{digest.hexdigest()}  {path}\n")
        if (percent := 100 * done // len(files)) > reported:
            report(reported := percent)
    yield f"{folder}/SHA256SUMS", ["".join(checksums).encode()]


def _passed_to(update: Callable[[bytes], None], chunks: Iterable[bytes]) -> Iterator[bytes]:
    for chunk in chunks:
        update(chunk)
        yield chunk


def _files(competition: Competition, authors: Sequence[Author]) -> dict[str, _Content]:
    roles, to_pass_on = open_roles(competition), files_to_pass_on(competition)
    data = published_downloads(competition, roles, to_pass_on)
    public = (phase for phase in competition.phases.all() if disclosure(phase) == Disclosure.EVERYTHING)
    results = [each for each in map(Results.of, public) if each.board.rows or each.board.baselines]
    release = competition.releases.first()
    described = descriptions(
        competition,
        authors,
        results,
        timezone.now().date(),
        credits=[name for name, _ in credits_of(release)] if release else [],
        has_data=bool(data),
        withheld=len(published_downloads(competition, Logfile.Role.values)) - len(data),
    )
    return {
        **described,
        **{f"data/{each.path}": each.content for each in data},
        **{path: make for each in results for path, make in each.files()},
    }

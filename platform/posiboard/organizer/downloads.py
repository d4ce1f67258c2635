"""The teams as a spreadsheet, and the submissions that count as files."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache, partial
from itertools import chain, compress
from typing import NamedTuple

from django.db.models import F
from django_countries import countries

from posiboard.accounts.models import User
from posiboard.competitions.models import Acceptance, Competition, Team
from posiboard.competitions.visibility import disclosure
from posiboard.core.zipping import Entry, path_part
from posiboard.leaderboard.cache import snapshot_of
from posiboard.leaderboard.snapshot import Snapshot
from posiboard.registration.models import Answer
from posiboard.submissions.models import Submission
from posiboard.submissions.results import (
    Scored,
)
from posiboard_scoring.arrays import Flags
from posiboard_scoring.presenting.spreadsheet import csv_text

_TEAM_COLUMNS = [
    *("team", "status", "affiliation", "country", "members", "emails", "registered"),
    *("terms_accepted", "terms_version", "terms_accepted_by", "method", "description", "paper"),
]
_INDEX_COLUMNS: list[object] = ["phase", "team", "received", "counts_for", "file", "sha256", "submission"]


def teams_csv(competition: Competition) -> bytes:
    """One row for each team, and a column for each registration question."""
    of_teams, keys = (
        {"team__competition": competition},
        [each.key for each in competition.asked_at_registration],
    )
    people: dict[int, list[User]] = defaultdict(list)
    members = User.objects.filter(memberships__competition=competition, memberships__left=None)
    for person in members.annotate(team_id=F("memberships__team")).order_by("memberships__pk"):
        people[person.team_id] += [] if person.is_stand_in else [person]
    acceptances = Acceptance.objects.filter(**of_teams, at=F("team__terms_accepted")).order_by("-pk")
    accepted = {team: rest for team, *rest in acceptances.values_list("team", "version__number", "actor")}
    given = Answer.objects.filter(**of_teams).values_list("team", "key", "text")
    answers, country_name = {(team, key): text for team, key, text in given}, cache(countries.name)
    rows = (
        [
            *(team.name, team.status, team.affiliation, country_name(str(team.country))),
            *(", ".join(map(str, people[team.pk])), ", ".join(each.email for each in people[team.pk])),
            *(_time(team.created), _time(team.terms_accepted), *accepted.get(team.pk, (None, None))),
            *(team.method, team.description, team.paper),
            *(answers.get((team.pk, key)) for key in keys),
        ]
        for team in competition.teams.exclude(status=Team.Status.BASELINE)
    )
    return _for_excel([[*_TEAM_COLUMNS, *(f"answer_{key}" for key in keys)], *rows])


def counted_files(competition: Competition, organizer: User) -> Iterator[Entry]:
    """The files behind the teams' rows on every board, as they were sent, and a list of them."""
    index: list[Iterable[list[object]]] = [[_INDEX_COLUMNS]]
    for phase in competition.phases.all():
        snapshot = snapshot_of(phase, disclosure(phase, organizer))
        files = _counted(snapshot)
        yield from ((each.path, each.key) for each in files)
        index.append(map(partial(_index_row, snapshot), files))
    # With hundreds of logfiles the list has megabytes, so it is written when its turn comes.
    yield "submissions.csv", lambda: _for_excel(chain(*index))


class _CountedFile(NamedTuple):
    scored: Scored
    #: For each logfile of the board, whether this file counts for it.
    counts: Flags
    path: str
    key: str
    sha256: str


def _counted(snapshot: Snapshot) -> list[_CountedFile]:
    counted = {
        each.submission_id: (each, counts)
        for team in snapshot.teams
        for each in team.tries
        if team.part and (counts := team.part.evaluations == each.evaluation_id).any()
    }
    submissions = Submission.objects.filter(pk__in=counted).order_by("team__name", "received")
    found = []
    for pk, team_id, file_name, key, sha256 in submissions.values_list(
        "pk", "team", "file_name", "file_key", "sha256"
    ):
        scored, counts = counted[pk]
        name = f"{scored.received:%Y%m%dT%H%M%S}-{pk.hex[:8]}-{path_part(file_name)}"
        path = f"{snapshot.phase.slug}/{path_part(scored.team)}-{team_id}/{name}"
        found.append(_CountedFile(scored, counts, path, key, sha256))
    return found


def _index_row(snapshot: Snapshot, file: _CountedFile) -> list[object]:
    scored, logfiles = file.scored, sorted(compress(snapshot.layout.logfiles, file.counts.tolist()))
    return [
        *(snapshot.phase.slug, scored.team, _time(scored.received), " ".join(logfiles)),
        *(file.path, file.sha256, scored.submission_id),
    ]


def _time(moment: datetime | None) -> str:
    return moment.isoformat(timespec="seconds") if moment else ""


def _for_excel(rows: Iterable[Iterable[object]]) -> bytes:
    """Excel reads UTF-8 only after a byte order mark."""
    return csv_text(rows).encode("utf-8-sig")

"""Scored submissions as the library's types. Ask `disclosure` before showing anything from here."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from typing import Any, NamedTuple
from uuid import UUID

from django.db.models import QuerySet

from posiboard.competitions.models import Phase
from posiboard.core.storage import read_stored
from posiboard.submissions.models import Evaluation, Revision, Submission
from posiboard.submissions.packing import unpack_errors, unpack_tracks
from posiboard_scoring.public_site import PublicSite
from posiboard_scoring.rules import Rules
from posiboard_scoring.scoring.precision import Precision
from posiboard_scoring.scoring.ranking import Entry, rank
from posiboard_scoring.submission.trial_record import SUFFIX, is_record, read_records
from posiboard_scoring.submission.uploads import Upload
from posiboard_scoring.track import Tracks

_ROWS_AT_ONCE = 25


def shown_revision_id(phase: Phase) -> UUID | None:
    return phase.revisions.filter(number=phase.shown_revision).values_list("pk", flat=True).first()


def shown_rules_and_truth(phase: Phase) -> tuple[Rules, Tracks]:
    """The rules and truth that produced the phase's board."""
    revision = shown_revision_id(phase)
    return rules_and_truth(revision) if revision else (phase.competition.rules, {})


def scored_evaluations() -> QuerySet[Evaluation]:
    """The scored evaluations in order of receipt, without those of void submissions."""
    scored = Evaluation.objects.filter(scored__isnull=False, submission__status=Submission.Status.SCORED)
    return scored.order_by("submission__received", "submission_id")


def shown_evaluations(phase: Phase) -> QuerySet[Evaluation]:
    """The evaluations of the revision that the board shows."""
    return scored_evaluations().filter(revision__phase=phase, revision__number=phase.shown_revision)


def tries_that_may_count(revision_id: UUID | None, team_id: int | None = None) -> QuerySet[Evaluation]:
    """The tries that may count. Subqueries in place of joins make SQLite use their index."""
    candidates = Evaluation.objects.filter(revision=revision_id, may_count=True)
    if team_id is not None:
        candidates = candidates.filter(submission__in=Submission.objects.filter(team=team_id).values("pk"))
    return scored_evaluations().filter(revision=revision_id, submission__in=candidates.values("submission"))


class Scored(NamedTuple):
    """An evaluation, without its point errors."""

    evaluation_id: int
    submission_id: UUID
    team: str
    team_status: str
    received: datetime
    score: float
    mean: float

    @classmethod
    def of_json(cls, values: Sequence[Any]) -> "Scored":
        evaluation, submission, team, status, received, score, mean = values
        return cls(evaluation, UUID(submission), team, status, datetime.fromisoformat(received), score, mean)

    def to_json(self) -> list[Any]:
        return [str(each) if isinstance(each, UUID | datetime) else each for each in self]


def scored_of(evaluations: QuerySet[Evaluation]) -> list[Scored]:
    """These evaluations without point errors. Those with no landmark that counts are left out."""
    team = ("submission__team__name", "submission__team__status")
    fields = ("pk", "submission_id", *team, "submission__received", "score", "mean")
    return list(map(Scored._make, evaluations.filter(score__isnull=False).values_list(*fields)))


def best_tries(scored: Sequence[Scored], precision: Precision) -> list[Scored]:
    """The try behind each team's score. Input and output are in order of receipt."""
    best: dict[str, Scored] = {}
    for each in sorted(scored, key=lambda each: precision.order(each.score, each.mean)):
        best.setdefault(each.team, each)
    return [each for each in scored if best[each.team] is each]


def contenders(scored: Sequence[Scored], rules: Rules, precision: Precision) -> Sequence[Scored]:
    """The tries that may contribute to a board. The point errors of the others need not be read."""
    return best_tries(scored, precision) if rules.pools_logfiles or precision.score_only else scored


def ranked_scores(scored: Sequence[Scored], rules: Rules, precision: Precision) -> list[tuple[str, float]]:
    """Each team with its score, best first. Point errors are read only where a logfile may decide."""
    if not (rules.pools_logfiles or precision.score_only):
        return [(row.team, row.score) for row in rank(entries(scored), rules, precision)]
    best = sorted(best_tries(scored, precision), key=lambda each: precision.order(each.score, each.mean))
    return [(each.team, precision.order(each.score, each.mean)[0]) for each in best]


def entries(scored: Sequence[Scored], loaded: Mapping[UUID, Entry] | None = None) -> Iterator[Entry]:
    """The entries for `build_board`, keyed by submission id and read in batches unless already `loaded`."""
    loaded = loaded or {}
    for start in range(0, len(scored), _ROWS_AT_ONCE):
        some = scored[start : start + _ROWS_AT_ONCE]
        wanted = [each.evaluation_id for each in some if each.submission_id not in loaded]
        points = dict(Evaluation.objects.filter(pk__in=wanted).values_list("pk", "points"))
        for each in some:
            if each.evaluation_id in points:
                yield Entry(each.team, unpack_errors(points[each.evaluation_id]), each.submission_id)
            elif each.submission_id in loaded:
                yield loaded[each.submission_id]


def estimates_of(submission: Submission) -> Tracks:
    """Release 0.1.0 stored a trial's unset position as an estimate, so its record is read again."""
    estimates = unpack_tracks(read_stored(submission.estimates_key))
    if submission.file_name.endswith(SUFFIX) and not all(track.is_set.all() for track in estimates.values()):
        file = Upload(submission.file_name, read_stored(submission.file_key))
        if is_record(file):
            site = PublicSite.of(dict.fromkeys(estimates))
            return read_records([file], site, submission.phase.competition.rules).estimates
    return estimates


@lru_cache(maxsize=8)
def rules_and_truth(revision_id: UUID) -> tuple[Rules, Tracks]:
    revision = Revision.objects.get(pk=revision_id)
    return revision.rules, unpack_tracks(revision.truth)

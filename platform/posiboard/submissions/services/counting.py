"""Marks the tries that cannot count, so that a board's cost follows those that do."""

from uuid import UUID

from posiboard.submissions.models import Evaluation
from posiboard.submissions.results import (
    best_tries,
    entries,
    rules_and_truth,
    scored_of,
    tries_that_may_count,
)
from posiboard_scoring.scoring.precision import EXACT, SCORE_ONLY, TABLE
from posiboard_scoring.scoring.ranking import rank


def mark_outdone_tries(team_id: int, revision_id: UUID) -> None:
    """Mark the tries that cannot count at any precision. Call this with the phase locked."""
    scored = scored_of(tries_that_may_count(revision_id, team_id))
    if len(scored) < 2:
        return
    rules, _ = rules_and_truth(revision_id)
    counted = {each.submission_id for at in (EXACT, TABLE, SCORE_ONLY) for each in best_tries(scored, at)}
    if not rules.pools_logfiles:
        loaded = list(entries(scored))
        rows = (row for at in (EXACT, TABLE) for row in rank(loaded, rules, at))
        counted |= {entry.key for row in rows for entry in row.sources.values()}
    if outdone := [each.evaluation_id for each in scored if each.submission_id not in counted]:
        Evaluation.objects.filter(pk__in=outdone).update(may_count=False)

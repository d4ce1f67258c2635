"""The scores behind the figure of the best score over time."""

from collections.abc import Sequence

from django.db.models import F, Min, Q, RowRange, Window
from django.db.models.functions import Lead

from posiboard.competitions.models import Phase, Team
from posiboard.submissions.results import Scored, shown_evaluations
from posiboard_scoring.figures.board import TEAMS_IN_HISTORY, ScoreAt
from posiboard_scoring.scoring.precision import Precision


def score_history(phase: Phase, ranked: Sequence[Scored], precision: Precision) -> list[ScoreAt]:
    """Scores in time order: the records, the latest, and all scores of the teams that may get a line."""

    def drawn(each: Scored) -> float:
        return round(precision.capped(each.score), precision.decimals)

    last_drawn = drawn(ranked[:TEAMS_IN_HISTORY][-1])
    leading = [each.team for each in ranked if drawn(each) <= last_drawn]
    order = ("submission__received", "submission_id")
    is_record = Q(record__isnull=True) | Q(score__lt=F("record"))
    scores = (
        shown_evaluations(phase)
        .filter(submission__team__status=Team.Status.APPROVED, score__isnull=False)
        .annotate(
            record=Window(Min("score"), order_by=order, frame=RowRange(end=-1)),
            following=Window(Lead("score"), order_by=order),
        )
        .filter(is_record | Q(following__isnull=True) | Q(submission__team__name__in=leading))
    )
    return [
        *map(ScoreAt._make, scores.values_list("submission__received", "submission__team__name", "score"))
    ]

"""What a rescoring did to each team, and telling the teams."""

from typing import NamedTuple

from django.db.models import QuerySet

from posiboard.competitions.models import Phase, Team
from posiboard.competitions.visibility import Disclosure, disclosure
from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job
from posiboard.messaging.services import tell_team
from posiboard.submissions.models import Evaluation, Revision
from posiboard.submissions.results import ranked_scores, scored_evaluations, scored_of
from posiboard_scoring.scoring.precision import Precision


class Standing(NamedTuple):
    rank: int
    #: The score as the board shows it.
    score: str

    def __str__(self) -> str:
        return f"rank {self.rank}, with {self.score} m"


class RankChange(NamedTuple):
    team: str
    #: None where none of the team's landmarks counted.
    before: Standing | None
    after: Standing | None


def rescorings(phase: Phase) -> QuerySet[Revision]:
    """The rescorings that have reached the board, oldest first."""
    reached = phase.revisions.filter(number__lte=phase.shown_revision)
    return reached.exclude(reason="").defer("truth")


def rank_changes(revision: Revision, precision: Precision) -> list[RankChange]:
    """Each team's old and new rank, in the new order. Only submissions scored under both revisions count."""
    earlier = revision.phase.revisions.defer("truth").get(number=revision.replaces)
    approved = scored_evaluations().filter(submission__team__status=Team.Status.APPROVED)
    old, new = approved.filter(revision=earlier), approved.filter(revision=revision)
    before = _standings(old.filter(submission__in=new.values("submission")), earlier, precision)
    after = _standings(new.filter(submission__in=old.values("submission")), revision, precision)
    return [RankChange(team, before.get(team), after.get(team)) for team in {**after, **before}]


def _standings(
    evaluations: QuerySet[Evaluation], revision: Revision, precision: Precision
) -> dict[str, Standing]:
    ranked = ranked_scores(scored_of(evaluations), revision.rules, precision)
    return {team: Standing(place, precision.text(score)) for place, (team, score) in enumerate(ranked, 1)}


def announce_rescoring(phase: Phase) -> None:
    """Tell teams of a rescoring when the board moves.

    Scores that were replaced while sealed are never told.
    """
    if (
        disclosure(phase) != Disclosure.SEALED
        and rescorings(phase).filter(number=phase.shown_revision).exists()
    ):
        tell_teams.enqueue(phase_id=phase.pk, number=phase.shown_revision)


@job("tell of rescoring", Lane.BULK)
def tell_teams(attempt: Attempt, phase_id: int, number: int) -> None:
    revision = Revision.objects.defer("truth").get(phase=phase_id, number=number)
    phase = revision.phase
    level = disclosure(phase)
    changes = [] if level == Disclosure.SEALED else rank_changes(revision, level.precision)
    # Send nothing for a change finer than the board shows, since the message itself would reveal it.
    if all(each.before == each.after for each in changes):
        return
    teams = {team.name: team for team in phase.competition.teams.all()}
    with attempt.finishing():
        for name, before, after in changes:
            tell_team(
                teams[name],
                f"The phase {phase} was rescored",
                f"{revision.reason}\n\nBefore: {before or 'no rank'}.\nNow: {after or 'no rank'}.",
            )

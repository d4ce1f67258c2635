"""Taking a submission out of the competition."""

from django.db import transaction

from posiboard.accounts.models import User
from posiboard.competitions.hooks import clear_for_teams
from posiboard.competitions.models import Team
from posiboard.competitions.services.records import audit, lock
from posiboard.competitions.visibility import MOST_SCORES
from posiboard.competitions.wording import in_utc
from posiboard.core.refusals import ConflictError
from posiboard.messaging.services import tell_team
from posiboard.submissions.models import Evaluation, Submission
from posiboard.submissions.services.scoring import show_newest_complete_revision
from posiboard.submissions.tries import may_give_back


@transaction.atomic
def void_submission(submission: Submission, actor: User | None, reason: str, *, give_back: bool) -> None:
    """Void a submission, so that the team's next best counts."""
    team, phase = submission.team, submission.phase
    for row in (phase.competition, team, phase, submission):
        lock(row)
    if cause := obstacle_to_voiding(submission):
        raise ConflictError(cause)
    if give_back and not may_give_back(submission):
        raise ConflictError(
            f"A team sees at most {MOST_SCORES} scores on hidden truth, and with this try back it would see "
            "one more. Void it without giving the try back."
        )
    clear_for_teams(phase.competition, f"The reason for voiding a submission of {team}", reason)
    void(submission, reason, still_costs_try=not give_back)
    cost = "The try is given back." if give_back else "The try stays spent."
    audit(phase.competition, actor, f"Voided the submission {submission.pk} of {team}. {cost} {reason}")
    tell_team(
        team,
        f"A submission to the phase {phase} is void",
        f"The organizers have voided {submission.file_name}, received at {in_utc(submission.received)}. "
        f"It no longer counts. {cost}\n\nTheir reason: {reason}",
    )


def obstacle_to_voiding(submission: Submission) -> str | None:
    if submission.team.status == Team.Status.BASELINE:
        return "A baseline is removed on the Results page."
    if submission.status == Submission.Status.FAILED:
        return "It is void already." if submission.voided else "It could not be scored, so it does not count."
    return None


@transaction.atomic
def void(submission: Submission, reason: str = "", *, still_costs_try: bool = False) -> None:
    """Take a submission off the board. Its files and evaluations stay, for the record."""
    lock(submission.phase)
    Submission.objects.filter(pk=submission.pk).update(
        status=Submission.Status.FAILED, voided=True, void_reason=reason, still_costs_try=still_costs_try
    )
    # Tries that this one had outdone may count again.
    own = Evaluation.objects.filter(submission__phase=submission.phase, submission__team=submission.team_id)
    own.filter(may_count=False).update(may_count=True)
    show_newest_complete_revision(submission.phase, changed=True)

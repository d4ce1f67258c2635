"""A submission's report, for those who may see the truth."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404

from posiboard.accounts.models import Viewer
from posiboard.competitions.access import is_organizer, team_of, visible_competitions
from posiboard.competitions.models import Phase, Team
from posiboard.competitions.visibility import Disclosure, disclosure
from posiboard.datasets.selectors import logfiles_of
from posiboard.leaderboard.snapshot import lines_of
from posiboard.submissions.models import Submission
from posiboard.submissions.packing import unpack_errors
from posiboard.submissions.results import estimates_of, rules_and_truth, shown_evaluations
from posiboard_scoring.report.submission import Report
from posiboard_scoring.statistics import walks_of
from posiboard_scoring.track import Tracks


def get_reportable(viewer: Viewer, submission_id: UUID) -> Submission:
    submissions = Submission.objects.filter(phase__competition__in=visible_competitions(viewer))
    submission = get_object_or_404(submissions.select_related("phase__competition", "team"), pk=submission_id)
    competition = submission.phase.competition
    has_truth = disclosure(submission.phase, viewer) == Disclosure.EVERYTHING
    is_listed = submission.team.status in (Team.Status.APPROVED, Team.Status.BASELINE)
    if has_truth and (is_listed or is_organizer(viewer, competition)):
        return submission
    if team_of(viewer, competition) != submission.team:
        raise Http404("There is no such report.")
    if not has_truth:
        raise PermissionDenied("A report shows the ground truth, so it opens once that is published.")
    return submission


def report_of(submission: Submission) -> Report | None:
    """None until it is scored, and if none of its logfiles has a landmark that counts."""
    phase = submission.phase
    evaluation = shown_evaluations(phase).filter(submission=submission, score__isnull=False).first()
    if evaluation is None:
        return None
    rules, truth = rules_and_truth(evaluation.revision_id)
    logfiles = logfiles_of(phase).values_list("name", "phone", "wifi_gaps")
    recordings = {name: (phone, gaps) for name, phone, gaps in logfiles}
    walks = walks_of(estimates_of(submission), truth, unpack_errors(evaluation.points), recordings)
    return Report(submission.team.name, walks, rules, lines_of(phase.competition))


def shown_truth(phase: Phase) -> Tracks:
    """The landmarks that the board was scored on."""
    revision = phase.revisions.filter(number=phase.shown_revision).values_list("pk", flat=True).first()
    return rules_and_truth(revision)[1] if revision else {}

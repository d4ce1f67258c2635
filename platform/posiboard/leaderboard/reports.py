"""A submission's report, for those who may see the truth."""

from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.http import Http404
from django.shortcuts import get_object_or_404

from posiboard.accounts.models import Viewer
from posiboard.competitions.access import is_organizer, team_of, visible_competitions
from posiboard.competitions.models import Team
from posiboard.competitions.visibility import Disclosure, disclosure
from posiboard.datasets.labels import labels_of
from posiboard.datasets.selectors import logfiles_of
from posiboard.leaderboard.snapshot import lines_of
from posiboard.submissions.history import may_read_reports
from posiboard.submissions.models import Submission
from posiboard.submissions.packing import unpack_errors
from posiboard.submissions.results import estimates_of, rules_and_truth, shown_evaluations
from posiboard_scoring.report.submission import Report
from posiboard_scoring.scoring.matching.by_time import near_recording
from posiboard_scoring.statistics import walks_of, with_labels


def get_reportable(viewer: Viewer, submission_id: UUID) -> Submission:
    submissions = Submission.objects.filter(phase__competition__in=visible_competitions(viewer))
    submission = get_object_or_404(submissions.select_related("phase__competition", "team"), pk=submission_id)
    competition = submission.phase.competition
    is_listed = submission.team.status in (Team.Status.APPROVED, Team.Status.BASELINE)
    is_own = is_organizer(viewer, competition) or team_of(viewer, competition) == submission.team
    has_truth = disclosure(submission.phase, viewer) == Disclosure.EVERYTHING
    if not is_own and not (has_truth and is_listed):
        raise Http404("There is no such report.")
    if not has_truth:
        raise PermissionDenied("A report shows the ground truth, so it opens once that is published.")
    if not may_read_reports(submission.phase, viewer):
        raise PermissionDenied(
            "A report shows the ground truth, which is for this competition's approved teams."
        )
    return submission


def report_of(submission: Submission) -> Report | None:
    """A submission's report, or None if it is not scored or none of its landmarks counts."""
    phase = submission.phase
    evaluation = shown_evaluations(phase).filter(submission=submission, score__isnull=False).first()
    if evaluation is None:
        return None
    rules, truth = rules_and_truth(evaluation.revision_id)
    needed = ("competition", "name", "phone", "wifi_gaps", "site", "start", "end")
    logfiles = {each.name: each for each in logfiles_of(phase).only(*needed)}
    recordings = {name: (each.phone, each.wifi_gaps, each.site) for name, each in logfiles.items()}
    estimates = {
        name: near_recording(
            track, logfiles[name].span if name in logfiles and rules.matching.allows_trials else None
        )
        for name, track in estimates_of(submission).items()
    }
    walks = walks_of(estimates, truth, unpack_errors(evaluation.points), recordings, rules)
    walks = with_labels(walks, truth, labels_of(logfiles_of(phase), truth))
    return Report(submission.team.name, walks, rules, lines_of(phase.competition))

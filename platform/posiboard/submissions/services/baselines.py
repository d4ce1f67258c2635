"""Reference methods on a phase's board. They take no rank."""

from typing import Any

from django.conf import settings as site_settings
from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Phase, Team
from posiboard.competitions.services.records import audit, change, lock, outdate_boards
from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job
from posiboard.core.refusals import ConflictError, UnavailableError
from posiboard.core.storage import discard
from posiboard.datasets.models import Logfile
from posiboard.datasets.selectors import logfiles_of, public_site, published_logfiles, role_of
from posiboard.submissions.baseline_runs import estimates_file, team_name
from posiboard.submissions.models import BaselineRun, Evaluation, Submission
from posiboard.submissions.services import submitting
from posiboard_baselines.registry import method_named, require_causal, unsupported
from posiboard_scoring.errors import InputError
from posiboard_scoring.submission.reading import read_submission

UNFINISHED = (BaselineRun.Status.QUEUED, BaselineRun.Status.RUNNING)


def obstacle(phase: Phase) -> str | None:
    """Why no baseline can run on this phase yet."""
    if cause := unsupported(phase.competition.rules):
        return cause
    if not published_logfiles(phase.competition).filter(role=Logfile.Role.TRAINING).exists():
        return "A baseline learns from the training logfiles, and none is published."
    if not logfiles_of(phase).exists():
        return f"This phase has no published {role_of(phase)} logfile to localise."
    return None


@transaction.atomic
def add_baseline(phase: Phase, actor: User | None, method: str, **settings: Any) -> BaselineRun:
    """Queue a run. `settings` are those of `posiboard_baselines.run.run_baseline`."""
    method_named(method)
    lock(phase)
    if cause := obstacle(phase):
        raise ConflictError(cause)
    if phase.takes == Phase.Takes.ONLINE_TRIALS:
        require_causal(method)
    run, is_new = BaselineRun.objects.get_or_create(phase=phase, method=method)
    if not is_new and run.status in UNFINISHED:
        raise ConflictError(f"The baseline {method} is {run.status} already.")
    change(run, {"status": BaselineRun.Status.QUEUED, "detail": ""})
    run_baseline.enqueue(run_id=run.pk, settings=settings)
    audit(phase.competition, actor, f"Added the baseline {method} to {phase.slug}.")
    return run


@transaction.atomic
def remove_baseline(phase: Phase, actor: User | None, method: str) -> None:
    """Remove a baseline. A phase that is left with no submission can again be changed freely."""
    method_named(method)
    lock(phase.competition)
    lock(phase)
    submissions = phase.submissions.filter(team__status=Team.Status.BASELINE, team__name=team_name(method))
    evaluations = Evaluation.objects.filter(submission__in=submissions)
    if evaluations.filter(scored=None).exclude(submission__status=Submission.Status.FAILED).exists():
        raise ConflictError("This baseline is being scored. Remove it in a moment.")
    discard(*(key for keys in submissions.values_list("file_key", "estimates_key") for key in keys))
    evaluations.delete()
    submissions.delete()
    phase.baseline_runs.filter(method=method).delete()
    phase.competition.teams.filter(status=Team.Status.BASELINE, submissions=None).delete()
    if not phase.submissions.exists():
        phase.revisions.all().delete()
        change(phase, {"latest_revision": 0, "shown_revision": 0})
    audit(phase.competition, actor, f"Removed the baseline {method} from {phase.slug}.")
    outdate_boards(phase.competition)


# Its process stops itself at the limit. The job has time beside that to copy the files.
@job("baseline", Lane.BULK, site_settings.BASELINE_SECONDS + site_settings.JOB_SECONDS[Lane.BULK])
def run_baseline(attempt: Attempt, run_id: int, settings: dict[str, Any]) -> None:
    row = BaselineRun.objects.filter(pk=run_id)
    run = row.select_related("phase__competition").first()
    if run is None:
        return
    phase = run.phase
    row.update(status=BaselineRun.Status.RUNNING, detail="Copying the published files")
    try:
        file = estimates_file(run, settings, lambda message: bool(row.update(detail=message)))
        checked = read_submission(
            [file], public_site(phase), phase.competition.rules, limit=site_settings.SUBMISSION_LIMIT
        )
    except UnavailableError:
        raise
    except InputError as error:
        with attempt.finishing():
            row.update(status=BaselineRun.Status.FAILED, detail=str(error))
        return
    with attempt.finishing():
        lock(phase.competition)
        if row.update(status=BaselineRun.Status.DONE, detail=""):
            submitting.record(_team_of(run), phase, file, checked, timezone.now())


@run_baseline.on_give_up
def _give_up(run_id: int, settings: dict[str, Any]) -> None:
    cause = "The worker failed on it three times. The site's log says more."
    BaselineRun.objects.filter(pk=run_id).update(status=BaselineRun.Status.FAILED, detail=cause)


def _team_of(run: BaselineRun) -> Team:
    defaults = {"status": Team.Status.BASELINE, "description": method_named(run.method).description}
    return run.phase.competition.teams.get_or_create(name=team_name(run.method), defaults=defaults)[0]

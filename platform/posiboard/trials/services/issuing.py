"""Giving a team its trials."""

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Phase, Team
from posiboard.competitions.services.records import lock
from posiboard.competitions.services.teams import require_member
from posiboard.core.refusals import ConflictError, NotAllowedError
from posiboard.datasets.selectors import logfiles_of
from posiboard.submissions.services.submitting import require_entry
from posiboard.submissions.tries import require_tries, tries_of
from posiboard.trials.jobs import order_stream
from posiboard.trials.models import Trial, new_name
from posiboard.trials.selectors import modes_of, running_scoring_trials, streamed_logfiles, trials_of
from posiboard_scoring.errors import InputError
from posiboard_scoring.reading.findings import listed, quoted


@transaction.atomic
def issue_trial(
    team: Team, phase: Phase, member: User, logfile_name: str, offline: bool | None = None
) -> Trial:
    """The team's trial on this logfile, which costs nothing until it starts.

    A testing trial is the same for good. A scoring trial is the same until it has ended.
    """
    lock(team)
    modes = modes_of(phase)
    if not modes:
        raise NotAllowedError("This phase takes uploads, and gives no trials.")
    require_member(team, member)
    require_entry(team, phase, timezone.now())
    if offline is not None and offline not in modes:
        raise InputError(f"This phase takes {phase.get_takes_display().lower()} only.")
    logfiles = {logfile.name: logfile for logfile in streamed_logfiles(phase)}
    if logfile_name not in logfiles:
        known = listed(sorted(logfiles)) if logfiles else "none"
        raise InputError(f"This phase has no logfile {quoted(logfile_name)} to stream. It has: {known}.")
    if phase.competition.rules.try_covers_all_logfiles and len(logfiles) < logfiles_of(phase).count():
        raise ConflictError(
            "A try covers every logfile, and the organizers have yet to add a recording of one."
        )
    wanted = {"logfile": logfiles[logfile_name], "offline": modes[0] if offline is None else offline}
    trials = trials_of(team, phase).filter(**wanted)
    if phase.has_hidden_truth:
        trials = trials.filter(Q(started=None) | Q(abandoned_at__isnull=False))
    if trial := trials.first():
        return trial
    require_tries(tries_of(team, phase, [logfile_name]))
    order_stream(logfiles[logfile_name])
    return Trial.objects.create(team=team, phase=phase, **wanted)


def withdraw_names(team: Team, *, stays_bound: bool, is_removed: bool) -> None:
    """Withdraw or rename the trials whose names a leaver knows, since a name is a trial's only credential."""
    if is_removed:
        team.trials.filter(started=None).delete()
        # A new name would cut off the team's own client in the middle of a try.
        running = running_scoring_trials(team.competition)
        for pk in team.trials.exclude(pk__in=running).values_list("pk", flat=True):
            Trial.objects.filter(pk=pk).update(name=new_name())
    elif not stays_bound:
        # They can join another team, and must not preview a walk on this team's try.
        team.trials.filter(started=None).exclude(phase__kind=Phase.Kind.VALIDATION).delete()

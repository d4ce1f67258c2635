"""Carrying out the protocol's calls.

A call reads its trial, works out the reply and reads the data, all with no lock. It then saves, unless
another call has saved meanwhile, in which case it begins again. So each reply follows from one state, and a
fault of storage changes nothing.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from django.conf import settings
from django.db.models import F
from django.utils import timezone

from posiboard.competitions.models import Phase, Team
from posiboard.competitions.services.records import lock
from posiboard.competitions.services.teams import people_in
from posiboard.core.concurrency import frequent_transaction
from posiboard.core.rates import limit_rate
from posiboard.core.refusals import ConflictError, NotAllowedError, UnavailableError
from posiboard.submissions.services.submitting import require_entry
from posiboard.submissions.tries import require_tries, tries_of
from posiboard.trials import log, protocol
from posiboard.trials.models import Call, OvertakenError, Trial
from posiboard.trials.protocol import Outcome, Run, Status
from posiboard.trials.selectors import running_scoring_trials, terms_of, trials_of
from posiboard.trials.services import outages
from posiboard.trials.services.streaming import prepared_stream
from posiboard.trials.services.submitting import end_trial
from posiboard.trials.streams import DataWindow, lines_between

#: What a command makes of a run, at a wall clock.
Rule = Callable[[Run, float], Outcome]


@dataclass(frozen=True)
class Request:
    #: The request as the trial's log shows it.
    line: str
    arrived: datetime


@dataclass(frozen=True)
class Reply:
    outcome: Outcome
    lines: DataWindow | None = None


def trial_named(name: str) -> Trial:
    """The trial with this name. Raises Trial.DoesNotExist."""
    trial = Trial.objects.get(name=name)
    if not trial.started and not trials_of(trial.team, trial.phase).contains(trial):
        raise Trial.DoesNotExist
    return trial


def answer(name: str, request: Request, rule: Rule, *, may_start: bool = False) -> Reply:
    while True:
        trial = trial_named(name)
        try:
            return _answer(trial, request, rule, may_start=may_start)
        except OvertakenError:
            continue
        except UnavailableError:
            _note_failure(trial, request.arrived)
            raise


def _answer(trial: Trial, request: Request, rule: Rule, *, may_start: bool) -> Reply:
    before = _run_of(trial, with_stream=may_start)
    # The team's clock stops when its call arrives, and starts again when the reply is saved.
    now = max(request.arrived.timestamp(), before.served_at)
    outcome = rule(protocol.resume(before, now), now)
    lines = None
    if outcome.window and trial.stream_id:
        lines = lines_between(trial.stream_id, *outcome.window)
    if Status.RUNNING in (before.status, outcome.run.status):
        entry = log.exchange(request.arrived, request.line, outcome, lines)
        _save(trial, outcome.run, outcome.recorded, entry, request.arrived)
    return Reply(outcome, lines)


def _note_failure(trial: Trial, arrived: datetime) -> None:
    """Stop the trial's clock after a fault of storage, which the heartbeat cannot notice."""
    if trial.abandoned_at:
        now = timezone.now()
        run = protocol.fail(
            protocol.resume(_run_of(trial), now.timestamp()), arrived.timestamp(), now.timestamp()
        )
        with suppress(OvertakenError):
            _save(trial, run, (), log.note(now, "The site could not answer a call."), arrived)


def reload(name: str, request: Request, *, keep_log: bool) -> Reply:
    trial = trial_named(name)
    if trial.phase.has_hidden_truth:
        return answer(name, request, protocol.reload)
    with frequent_transaction():
        lock(trial)
        now = timezone.now()
        outcome = protocol.reload(Run(terms_of(trial)), now.timestamp())
        rewind(trial, log.exchange(now, request.line, outcome) if keep_log and trial.log_size else None)
    return Reply(outcome)


def rewind(trial: Trial, log_entry: str | None) -> None:
    """Put a locked trial back to not started. Its log goes too, unless there is an entry to add to it."""
    if log_entry is None:
        trial.calls.all().delete()
        trial.log_size = 0
    else:
        trial.calls.filter(log="").delete()
        trial.calls.exclude(estimates="").update(estimates="")
        if log_entry := log.within_limit(log_entry, trial.log_size):
            trial.log_size += len(Call.objects.create(trial=trial, log=log_entry).log)
    trial.run = trial.started = trial.abandoned_at = trial.heartbeat = trial.stream = trial.submission = None
    trial.version += 1
    trial.save()


def end_if_abandoned(trial: Trial) -> None:
    now = timezone.now()
    before = _run_of(trial)
    after = protocol.abandon(before, now.timestamp())
    if after != before:
        entry = log.note(now, f"No call came in time, so the site ended the trial as {after.status}.")
        with suppress(OvertakenError):
            _save(trial, after, (), entry, now)


def _run_of(trial: Trial, *, with_stream: bool = False) -> Run:
    run = outages.run_of(trial, timezone.now()) if trial.run else Run(terms_of(trial))
    if with_stream and not trial.stream_id and not run.has_ended:
        trial.stream = stream = prepared_stream(trial.logfile)
        return replace(run, first=stream.segments[0][0], last=stream.last)
    return run


def _save(trial: Trial, after: Run, recorded: tuple[str, ...], entry: str, arrived: datetime) -> None:
    estimates = "".join(f"{line}\n" for line in recorded)
    entry = log.within_limit(entry, trial.log_size)

    def write(**changes: Any) -> None:
        # A call that changes nothing, such as `state`, must not buy time or overtake another.
        if after.to_json() != trial.run:
            run = protocol.excuse(after, arrived.timestamp(), timezone.now().timestamp())
            changes |= {
                "run": run.to_json(),
                "abandoned_at": None if run.has_ended else datetime.fromtimestamp(run.abandoned_at, UTC),
                "heartbeat": outages.heartbeat_for_a_call(),
                "stream": trial.stream_id,
                "version": trial.version + 1,
            }
        unchanged = Trial.objects.filter(pk=trial.pk, version=trial.version)
        if not unchanged.update(log_size=F("log_size") + len(entry), **changes):
            raise OvertakenError
        if estimates or entry:
            Call.objects.create(trial_id=trial.pk, estimates=estimates, log=entry)

    if after.has_ended:
        end_trial(trial, after, estimates, write)
    elif not trial.started:
        with frequent_transaction():
            _take_a_try(trial, arrived)
            write(started=arrived)
    else:
        with frequent_transaction():
            write()


def _take_a_try(trial: Trial, at: datetime) -> None:
    team, phase, logfile = trial.team, trial.phase, trial.logfile
    competition = phase.competition
    lock(competition)
    # Its phase, logfile or team may have been removed while this waited.
    if not Trial.objects.filter(pk=trial.pk).exists():
        raise OvertakenError
    lock(team)
    lock(phase)
    phase.competition = competition
    if not trials_of(team, phase).filter(pk=trial.pk, version=trial.version).exists():
        raise OvertakenError
    require_entry(team, phase, at)
    require_tries(tries_of(team, phase, [logfile.name]))
    if not phase.has_hidden_truth:
        # The protocol does not tell who calls, so a start counts for each member.
        for sender in (f"team {team.pk}", *(f"person {member.pk}" for member in people_in(team))):
            limit_rate(f"testing trials:{sender}", a_minute=settings.UPLOADS_A_MINUTE, what="testing trials")
        return
    if phase.kind == Phase.Kind.FINAL and competition.truth_released:
        raise NotAllowedError("The ground truth has been released.")
    # Either would let a team read ahead in one trial and use it in the other.
    others = running_scoring_trials(competition).filter(logfile=logfile)
    if others.filter(team=team).exists():
        raise ConflictError(f"Your team has another trial running on {logfile}. End that one first.")
    if phase.kind == Phase.Kind.OPEN and others.filter(phase__kind=Phase.Kind.FINAL).exists():
        raise ConflictError(f"A trial of the final is still running on {logfile}. Try again later.")
    Team.objects.filter(pk=team.pk, entered=None).update(entered=at)

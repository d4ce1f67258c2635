"""The trials of an export. Their names are credentials, so an imported trial gets a new one."""

from collections.abc import Callable, Iterator, Mapping
from datetime import UTC, datetime
from typing import Any

from posiboard.competitions.models import Competition, Phase, Team
from posiboard.competitions.services.records import validate
from posiboard.datasets.selectors import logfiles_of
from posiboard.submissions.models import Submission
from posiboard.trials.estimates import as_submission
from posiboard.trials.models import Call, InitialPosition, Timing, Trial
from posiboard.trials.protocol import Run, Status, state_line
from posiboard.trials.selectors import log_of, recorded_estimates

_TIMING = ("slowdown", "online_slack", "offline_slack")
_POSITION = ("longitude", "latitude", "floor")


def trial_files(competition: Competition, record: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    """Fills in the record. Run it before the submissions are listed, so that none is missing for a trial."""
    positions = InitialPosition.objects.filter(logfile__competition=competition)
    record["timing"] = Timing.objects.filter(competition=competition).values(*_TIMING).first()
    record["initial_positions"] = list(positions.values("logfile__role", "logfile__name", *_POSITION))
    record["started"] = []
    started = Trial.objects.filter(phase__competition=competition).exclude(started=None)
    for trial in started.select_related("team", "phase", "logfile"):
        # Without any, it has been reloaded meanwhile.
        if estimates := recorded_estimates(trial):
            folder = f"trials/{len(record['started'])}"
            yield f"{folder}/estimates", estimates.encode()
            yield f"{folder}/log", log_of(trial).encode()
            names = {"team": trial.team.name, "phase": trial.phase.slug, "logfile": trial.logfile.name}
            record["started"].append(
                names | {"started": trial.started, "run": trial.run, "submission": trial.submission_id}
            )


def restore_trials(
    competition: Competition,
    record: dict[str, Any],
    phases: Mapping[str, Phase],
    teams: Mapping[str, Team],
    submissions: Mapping[str, Submission],
    read: Callable[[str], bytes],
) -> None:
    """`submissions` are by their ids in the export. The sweep ends a trial that was running."""
    if timing := record["timing"]:
        validate(Timing(competition=competition, **{name: timing[name] for name in _TIMING})).save()
    for each in record["initial_positions"]:
        logfile = competition.logfiles.get(role=each["logfile__role"], name=each["logfile__name"])
        validate(InitialPosition(logfile=logfile, **{name: each[name] for name in _POSITION})).save()
    for number, each in enumerate(record["started"]):
        run, phase = Run.from_json(each["run"]), phases[each["phase"]]
        estimates, log = (read(f"trials/{number}/{name}").decode() for name in ("estimates", "log"))
        # Damage shows now, and not when the trial ends.
        state_line(run, 0)
        as_submission("", estimates.splitlines(), timed_out=False)
        running = Status(run.status) == Status.RUNNING
        trial = Trial.objects.create(
            team=teams[each["team"]],
            phase=phase,
            logfile=logfiles_of(phase).get(name=each["logfile"]),
            offline=run.terms.offline,
            run=run.to_json(),
            started=datetime.fromisoformat(each["started"]),
            abandoned_at=datetime.fromtimestamp(run.abandoned_at, UTC) if running else None,
            submission=None if running else submissions[each["submission"]],
            log_size=len(log),
        )
        Call.objects.create(trial=trial, estimates=estimates, log=log)

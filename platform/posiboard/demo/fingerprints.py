"""The demo's second track: tables of fingerprints, with a final that is over and an open phase after it."""

from datetime import datetime, timedelta
from pathlib import Path

import tomli_w

from posiboard.accounts.models import User
from posiboard.accounts.services import create_stand_in
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Competition
from posiboard.competitions.services import setup, teams
from posiboard.competitions.services.records import change
from posiboard.submissions.services import submitting
from posiboard_baselines.loading import load_task
from posiboard_baselines.run import run_method
from posiboard_baselines.simulator.fingerprints import fingerprint_tables
from posiboard_scoring.rules import IPIN2015
from posiboard_scoring.submission.reading import Upload
from posiboard_scoring.submission.writing import format_submission

SLUG = "demo-fingerprints"
_SCANS = {"training/survey.csv": 600, "evaluation/logfile01.csv": 150}
#: By phase, each team with the k of its kNN.
_TEAMS = {
    "final": {"One neighbour": 1, "Ten neighbours": 10, "Forty neighbours": 40},
    "open": {"Newcomer": 4},
}
_DAY = timedelta(days=1)


def add_track(folder: Path, organizer: User, today: datetime) -> Competition:
    _write_bundle(folder, today)
    with bundle_at(folder) as files:
        competition = import_bundle(files, organizer, publish=True)
    task = load_task(folder / "training", folder / "evaluation", rules=IPIN2015)

    def enter(slug: str) -> None:
        phase = competition.phases.get(slug=slug)
        for days, (name, k) in enumerate(_TEAMS[slug].items(), 1):
            team = teams.create_team(competition, create_stand_in(name), name)
            change(team, {"method": f"Wi-Fi kNN, k = {k}"})
            estimates = format_submission(run_method("knn", task, k=k), IPIN2015)
            submitting.submit(team, phase, [Upload(f"knn-{k}.csv", estimates)], phase.opens + days * _DAY)

    enter("final")
    setup.change_phase(competition.phases.get(), organizer, closes=today - 7 * _DAY)
    setup.add_phase(competition, organizer, slug="open", kind="open", opens=today - 6 * _DAY)
    enter("open")
    return competition


def _write_bundle(folder: Path, today: datetime) -> None:
    for name, table in zip(_SCANS, fingerprint_tables(list(_SCANS.values())), strict=True):
        (folder / name).parent.mkdir(parents=True)
        (folder / name).write_bytes(table)
    settings = {
        "slug": SLUG,
        "title": "Wi-Fi fingerprints (simulated)",
        "description": "**Everything here is simulated.** Find where each single Wi-Fi scan was taken, "
        "in two buildings of three floors. The final is over, and the open phase takes newcomers.",
        "rules": IPIN2015.name,
        "licence": "CC0 1.0",
        "teams_need_approval": False,
        "phases": [{"slug": "final", "kind": "final", "results": "live", "opens": today - 14 * _DAY}],
    }
    (folder / "competition.toml").write_text(tomli_w.dumps(settings), encoding="utf-8")

"""The public archive: what it holds and leaves out, and that `posiboard score` gives its boards again."""

import hashlib
import io
import json
import re
import shlex
import zipfile
from contextlib import chdir
from datetime import timedelta

import pytest
from click.testing import CliRunner
from django.test import Client
from django.utils import timezone

from posiboard.bundles.archive.metadata import licence_id
from posiboard.bundles.services import exports
from posiboard.bundles.services.importing import import_bundle
from posiboard.cli.main import main
from posiboard.competitions.models import Phase, Team
from posiboard.competitions.services import disclosing, setup, teams
from posiboard.submissions.services import submitting
from posiboard.submissions.services.rescoring import rescore
from posiboard_scoring.errors import InputError
from posiboard_scoring.rules import PRESETS
from posiboard_scoring.scoring.offline import score_files
from posiboard_scoring.submission.counted import read_counted
from posiboard_scoring.submission.reading import Checked, Upload
from posiboard_scoring.submission.trial_record import write_record
from posiboard_scoring.track import Track
from tests.support import onsite, site
from tests.support.formats import SAMPLES
from tests.support.trials import Wire, near_truth, trial_phase

pytestmark = pytest.mark.django_db
AUTHORS = ["Müller, Ana; A university", "The committee"]
#: The first two send the same estimates, so the earlier wins. The names try a spreadsheet and a file system.
NAMES = ("Zeta / Ω", '=A,"1"', '\'=A,"1"')


def send(team, phase, files):
    uploads = [Upload(name, data) for name, data in files.items()]
    submitting.submit_for(team, phase, uploads, timezone.now(), site.organizer_of(phase))
    site.run_jobs()


def uploaded_walks(preset):
    phase = site.make_phase(preset=preset, tries=3)
    building = {"building": None} if preset == "ipin2023" else {}
    for name, metres in zip(NAMES, (2.5, 2.5, 1), strict=True):
        team = site.make_team(phase, name)
        site.submit(team, phase, metres, **building)
    site.submit(team, phase, 7, **building)
    if preset == "ipin2023":
        site.submit(team, phase, 0.5, walks=[2], **building)
    return phase


def trials():
    phase = trial_phase("offline-trials")
    for name, metres in zip(NAMES, (2, 2, 1), strict=True):
        Wire.of(site.make_team(phase, name), phase).download_and_post(metres)
    site.run_jobs()
    return phase


def trials_of_the_first_release():
    """It stored the unset initial position, and dropped an estimate for that same time."""
    phase = trial_phase("offline-trials")
    for name, metres in zip(NAMES, (2, 2, 1), strict=True):
        lines = f"0.000,0,0,9,0;0;0\n0.000,0,0,9,{near_truth(11, metres)}\n"
        file = write_record("logfile01", "offline", timezone.now(), lines)
        as_stored = Checked({"logfile01": Track.of([0], [0], [0], [0])}, [])
        submitting.record(site.make_team(phase, name), phase, file, as_stored, timezone.now())
    site.run_jobs()
    return phase


def sample(format):
    phase = SAMPLES[format].imported().phases.get()
    for name in NAMES:
        send(site.make_team(phase, name), phase, {"estimates.csv": SAMPLES[format].estimates})
    return phase


def runs():
    settings = SAMPLES["other"].files()["competition.toml"].decode()
    settings = re.sub(r"rules = .*?(?=\[\[phases)", 'rules = "ipin-onsite"\n', settings, flags=re.DOTALL)
    files = {"competition.toml": settings.encode(), "evaluation/groundTruth.txt": onsite.ground_truth()}
    incoming = [site.incoming(name, data) for name, data in files.items()]
    phase = import_bundle(incoming, site.make_user(), publish=True).phases.get()
    given = (onsite.run(), onsite.run(), onsite.run(pressed=("hall", "lift")))
    for name, run in zip(NAMES, given, strict=True):
        send(site.make_team(phase, name), phase, run)
    return phase


def changed_rules():
    phase = uploaded_walks("ipin2016")
    setup.change_competition(phase.competition, None, numbers={"pace": 2, "percentile": 90})
    phase.competition.logfiles.get(name="logfile01").landmarks.filter(time=7).update(excluded="in a lift")
    rescore(phase, None)
    site.run_jobs()
    # These never reach the board, as nobody rescores.
    setup.change_competition(phase.competition, None, choices={"statistic": "rmse"}, numbers={})
    return phase


CASES = {
    "ipin2016": lambda: uploaded_walks("ipin2016"),
    "ipin2023": lambda: uploaded_walks("ipin2023"),
    "ipin2015": lambda: sample("fingerprints"),
    "microsoft2021": lambda: sample("microsoft"),
    "ipin-onsite": runs,
    "trials": trials,
    "trials of the first release": trials_of_the_first_release,
    "another format in metres": lambda: sample("other"),
    "changed rules": changed_rules,
}


def finish(phase):
    setup.change_phase(phase, None, closes=timezone.now() - timedelta(milliseconds=1))
    setup.change_competition(phase.competition, None, licence="CC BY 4.0")
    disclosing.release_truth(phase.competition, None)


def unpacked(competition, folder):
    exports.archive_now(competition, AUTHORS, target := io.BytesIO())
    zipfile.ZipFile(target).extractall(folder)
    return folder / competition.slug


def test_every_preset_is_among_the_cases():
    assert PRESETS.keys() <= CASES.keys()


@pytest.mark.parametrize("case", CASES)
def test_the_command_in_its_readme_gives_the_board_exactly(case, tmp_path):
    phase = CASES[case]()
    finish(phase)
    board = Client().get(f"/competitions/{phase.competition.slug}/final/leaderboard.json").json()
    with chdir(folder := unpacked(phase.competition, tmp_path)):
        [command] = re.findall(r"^posiboard (score .*)", (folder / "README.md").read_text(), re.MULTILINE)
        done = CliRunner().invoke(main, [*shlex.split(command), "--json"], catch_exceptions=False)
    assert (done.exit_code, done.stderr) == (0, "")
    scored = json.loads(done.stdout)

    def figures(value):
        if isinstance(value, dict):
            return {
                key: figures(each) for key, each in value.items() if not re.search("interval|errors", key)
            }
        return list(map(figures, value)) if isinstance(value, list) else value

    assert {row["team"] for row in scored["rows"]} == set(NAMES)
    for part in ("rules", "rows", "fusions"):
        assert figures(scored[part]) == figures(board[part])


def test_score_names_the_cause_for_other_rules_and_for_an_edited_file(tmp_path):
    finish(phase := sample("microsoft"))
    results = unpacked(phase.competition, tmp_path) / "results" / "final"
    estimates, truth = results / "estimates", results / "truth"
    with pytest.raises(InputError, match="use the rules that the archive names"):
        read_counted(first := min(estimates.iterdir()), PRESETS["ipin2016"])
    first.write_bytes(first.read_bytes()[:-20])
    with pytest.raises(InputError, match="has been changed since it was archived"):
        score_files(estimates, truth, PRESETS["microsoft2021"])


def test_it_holds_what_may_be_passed_on_and_nothing_of_people_or_other_teams(tmp_path):
    phase = site.make_phase()
    competition = phase.competition
    setup.change_competition(competition, None, description="Write to chair@example.org.")
    for name, status in (("Counted", "approved"), ("Cheat", "disqualified"), ("Reference", "baseline")):
        site.submit(team := site.make_team(phase, name), phase)
        teams.set_team_status(team, None, Team.Status(status))
    teams.create_team(competition, site.make_user(), "Waiting")
    competition.logfiles.filter(role="training").update(pass_on=False)
    finish(phase)
    folder = unpacked(competition, tmp_path)

    files = {str(each.relative_to(folder)): each.read_bytes() for each in folder.rglob("*") if each.is_file()}
    sums = dict(line.split("  ")[::-1] for line in files.pop("SHA256SUMS").decode().splitlines())
    assert sums == {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    assert set(files) == {
        *("README.md", "LICENSE.txt", "CITATION.cff", "zenodo.json"),
        *(f"data/evaluation/logfile0{walk}.txt" for walk in (1, 2)),
        *(f"results/final/truth/GT_logfile0{walk}.csv" for walk in (1, 2)),
        *(
            f"results/final/{name}.csv"
            for name in ("leaderboard", "estimates/1-counted", "baselines/1-reference")
        ),
    }
    assert [name for name, data in files.items() if re.search(rb"@example|Cheat|Waiting", data)] == []
    assert b"1 may not be passed on" in files["README.md"]

    record = json.loads(files["zenodo.json"])["metadata"]
    assert record["creators"] == [
        {"name": "Müller, Ana", "affiliation": "A university"},
        {"name": AUTHORS[1]},
    ]
    assert (record["upload_type"], record["access_right"], record["license"]) == (
        "dataset",
        "open",
        "cc-by-4.0",
    )
    assert '"family-names": "Müller", "given-names": "Ana"' in files["CITATION.cff"].decode()


def test_it_waits_for_the_release_the_reveal_a_licence_and_authors():
    phase = site.make_phase(results="sealed", closes=timezone.now() - timedelta(hours=1))

    def refusal(authors="Somebody"):
        with pytest.raises(InputError) as refused:
            exports.request_archive(Phase.objects.get().competition, None, authors)
        return str(refused.value)

    assert "release that first" in refusal()
    disclosing.release_truth(phase.competition, None)
    assert "reveal those of final" in refusal()
    disclosing.reveal(phase, None, timezone.now())
    assert "needs a licence" in refusal()
    setup.change_competition(phase.competition, None, licence="Ask us")
    assert "1 to 100 authors" in refusal(" \n")


@pytest.mark.parametrize(
    ("typed", "known"),
    [
        ("cc-by 4.0 International", "CC-BY-4.0"),
        ("CC BY-NC-SA 4.0", "CC-BY-NC-SA-4.0"),
        ("CC0", "CC0-1.0"),
        ("MIT licence", "MIT"),
        ("CC BY 3.0", None),
        ("CC BY 4.0, but not the maps", None),
    ],
)
def test_a_licence_is_named_to_zenodo_only_where_it_is_plain(typed, known):
    assert licence_id(typed) == known

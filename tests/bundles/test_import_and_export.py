import json
import shutil
import zipfile
from datetime import timedelta

import pytest
from django.utils import timezone

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle, passed_over
from posiboard.competitions.models import Competition, Team
from posiboard.competitions.services import disclosing, setup, teams
from posiboard.core.models import Job
from posiboard.datasets.selectors import truth_of
from posiboard.datasets.services import extras, publishing, truth
from posiboard.organizer.services import delete_draft
from posiboard.submissions.services import submitting
from posiboard.submissions.services.grants import grant_try
from posiboard.submissions.services.rescoring import needs_rescoring, rescore
from posiboard.submissions.tries import tries_of
from posiboard_scoring.errors import InputError
from posiboard_scoring.floormap import Calibration
from posiboard_scoring.submission.reading import Upload
from tests.support.files import TRUTH_CSV, png, stored_files
from tests.support.running import BUNDLE_TOML, write_bundle
from tests.support.site import add_logfiles, incoming, make_phase, make_team, run_jobs, submit
from tests.support.walks import estimates_csv, logfile_text

pytestmark = pytest.mark.django_db


def imported(path, **options):
    with bundle_at(path) as files:
        return import_bundle(files, None, **options)


def exported(competition, folder):
    with (folder / "export.zip").open("wb") as target:
        export_bundle(competition, target)
    return folder / "export.zip"


def board(client, slug):
    reply = client.get(f"/api/v1/competitions/{slug}/phases/final/leaderboard/").json()
    return reply["rows"], reply["fusions"]


def test_a_zip_that_wraps_the_bundle_in_a_folder_imports_as_the_folder_does(tmp_path):
    folder = write_bundle(tmp_path / "wrapper" / "My bundle")
    (folder / "notes").mkdir()
    (folder / "notes" / "draft.txt").write_text("Not a logfile, and not in a folder that counts.")
    (folder / "training" / ".DS_Store").write_bytes(b"\0")
    archive = shutil.make_archive(tmp_path / "bundle", "zip", folder.parent)
    for slug, path in (("folder", folder), ("archive", tmp_path / archive)):
        competition = imported(path, slug=slug, publish=True)
        assert sorted(competition.logfiles.values_list("name", flat=True)) == [
            "logfile01",
            "logfile02",
            "survey",
        ]


def test_by_default_nothing_is_published_and_results_are_sealed(tmp_path):
    competition = imported(write_bundle(tmp_path, BUNDLE_TOML.replace('results = "live"', "")))
    assert competition.published is None
    assert not competition.logfiles.exclude(published=None).exists()
    assert competition.phases.get().is_sealed()


@pytest.mark.parametrize("year", [2021, 2098])
def test_a_reveal_that_was_left_behind_by_its_deadline_is_refused(tmp_path, year):
    sealed = BUNDLE_TOML.replace('results = "live"', "closes = 2099-01-01T00:00:00Z")
    with pytest.raises(InputError, match="final reveals its results before it closes"):
        imported(write_bundle(tmp_path, sealed + f"reveals = {year}-01-01T00:00:00Z"))
    assert (
        imported(write_bundle(tmp_path, sealed + "reveals = 2099-01-01T00:00:00Z")).phases.get().is_sealed()
    )


def test_an_export_keeps_an_early_reveal_that_an_organizer_chose(tmp_path):
    phase = make_phase(results="sealed", closes=timezone.now() + timedelta(days=9))
    disclosing.reveal(phase, None, timezone.now())
    assert not imported(exported(phase.competition, tmp_path), slug="again").phases.get().is_sealed()


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        (
            "evaluation/logfile03.txt",
            logfile_text(3, landmark_times=()),
            "logfile03.txt: It has no landmarks",
        ),
        (
            "evaluation/logfile03.txt",
            logfile_text(3) + b"\nPOSI;20;6;north;7.6;1;10",
            "logfile03.txt, line 48",
        ),
        ("training/again.txt", logfile_text(1), "same recording"),
        ("maps/site.cal", b"plan.png\n0\n10\n45\n7\n0\n0.05", "plan.png is not beside it"),
        (
            "competition.toml",
            ('rules = "microsoft2021"\n' + BUNDLE_TOML + 'takes = "online-trials"').encode(),
            "trials need rules that match estimates by time",
        ),
        (
            "competition.toml",
            (BUNDLE_TOML + "closes = 2019-01-01T00:00:00Z").encode(),
            "close after it opens",
        ),
        (
            "competition.toml",
            (BUNDLE_TOML + "[numbers]\nfloor_penalty = -1").encode(),
            "floor_penalty must be",
        ),
        ("competition.toml", BUNDLE_TOML.replace('"walks"', '"a b"').encode(), "slug"),
        ("competition.toml", ('terms = "\\u0000"\n' + BUNDLE_TOML).encode(), "terms: It holds a null"),
        ("export/index.json", b'{"format": 1}', "export/: It is damaged"),
        ("export/index.json", b'{"format": 3}', "Upgrade Posiboard"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_bundle_leaves_nothing_behind(tmp_path, name, data, cause):
    (write_bundle(tmp_path) / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(data)
    before = stored_files()
    with pytest.raises(InputError, match=cause):
        imported(tmp_path, publish=True)
    assert not Competition.objects.exists()
    assert stored_files() == before


def test_a_slug_that_is_taken_is_refused(tmp_path):
    make_phase()
    with pytest.raises(InputError, match="named walks already"):
        imported(write_bundle(tmp_path))


def test_ground_truth_alone_can_be_scored_and_exported(tmp_path, client):
    shutil.rmtree(write_bundle(tmp_path / "bundle", 'rules = "ipin2023"\n' + BUNDLE_TOML) / "evaluation")
    (tmp_path / "bundle" / "evaluation").mkdir()
    (tmp_path / "bundle" / "evaluation" / "GT_logfile01.csv").write_bytes(TRUTH_CSV)
    competition = imported(tmp_path / "bundle", publish=True)
    phase = competition.phases.get()
    assert submit(make_team(phase), phase, walks=[1]).status == "scored"
    assert client.get("/competitions/walks/data/").status_code == 200
    imported(exported(competition, tmp_path), slug="copy", publish=True)
    assert board(client, "copy") == board(client, "walks")


def test_ground_truth_alone_may_stand_beside_logfiles(tmp_path):
    (write_bundle(tmp_path) / "evaluation" / "GT_logfile07.csv").write_bytes(TRUTH_CSV)
    phase = imported(tmp_path, publish=True).phases.get()
    assert list(truth_of(phase)) == ["logfile01", "logfile02", "logfile07"]


def test_what_an_import_passes_over_is_named(tmp_path):
    for path in ("evaluation/walk.dat", "maps/floor.pdf", "notes/draft.txt"):
        (write_bundle(tmp_path) / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(b"?")
    with bundle_at(tmp_path) as files:
        others = passed_over(files, import_bundle(files, None))
    assert others == ["notes/", "maps/floor.pdf", "evaluation/walk.dat"]


def test_the_folder_other_is_imported_as_attachments(tmp_path, client):
    (write_bundle(tmp_path) / "other" / "radio").mkdir(parents=True)
    (tmp_path / "other" / "radio" / "points.csv").write_bytes(b"1,2")
    assert imported(tmp_path, publish=True).attachments.get().title == "radio/points.csv"
    assert client.get("/files/walks/other/radio_points.csv").getvalue() == b"1,2"


def test_logfiles_of_one_name_are_told_apart_by_their_folders(tmp_path):
    write_bundle(tmp_path / "bundle")
    for walk, phone in enumerate(("S3", "S4"), 5):
        (tmp_path / "bundle" / "training" / phone).mkdir()
        (tmp_path / "bundle" / "training" / phone / "walk.txt").write_bytes(logfile_text(walk))
    competition = imported(tmp_path / "bundle", publish=True)
    for each in (competition, imported(exported(competition, tmp_path), slug="copy")):
        names = each.logfiles.filter(role="training").values_list("name", flat=True)
        assert set(names) == {"S3_walk", "S4_walk", "survey"}


def test_an_export_gives_the_same_competition_and_the_same_board(tmp_path, client):
    phase = make_phase(closes=timezone.now() + timedelta(days=1))
    competition = phase.competition
    entrants = [make_team(phase, name) for name in ("A", "B", "Cheat")]
    for team, metres in zip(entrants, (2, 2, 0.5), strict=True):
        submit(team, phase, metres, floor=2)
    teams.set_team_status(entrants[2], None, Team.Status.DISQUALIFIED)
    grant_try(entrants[0], phase, None, "a fault of ours")
    truth.exclude_landmark(competition.logfiles.get(name="logfile01").landmarks.last(), None, "in a lift")
    setup.change_competition(competition, None, numbers={"floor_penalty": 4}, terms="Be fair.\n\nAlways.")
    rescore(phase, None)
    run_jobs()
    extras.add_attachment(competition, None, "Access points", file=incoming("points.csv", b"1,2"))
    publishing.publish(competition, None)
    add_logfiles(competition, "training", {"draft.txt": logfile_text(8)})

    copy = imported(exported(competition, tmp_path), slug="copy", publish=True)

    assert board(client, "copy") == board(client, "walks")
    assert [(row["team"], row["score"]) for row in board(client, "copy")[0]] == [("A", 6), ("B", 6)]
    assert (
        client.get("/competitions/copy/data.zip").getvalue()
        == client.get("/competitions/walks/data.zip").getvalue()
    )
    copied = copy.phases.get()
    assert (copied.closes, copy.terms) == (phase.closes, competition.terms)
    assert not needs_rescoring(copied)
    assert len(truth_of(copied)["logfile01"]) == 4
    assert tries_of(copy.teams.get(name="A"), copied, [])[""].left == 3
    assert copied.revisions.count() == 2


def test_a_submission_that_was_still_queued_is_scored_after_the_import(tmp_path, client):
    phase = make_phase()
    submitting.submit(make_team(phase), phase, [Upload("late.csv", estimates_csv(3))])
    imported(exported(phase.competition, tmp_path), slug="copy", publish=True)
    run_jobs()
    assert board(client, "copy")[0][0]["score"] == 3


def test_an_export_keeps_the_published_names(tmp_path):
    competition = make_phase(published=False).competition
    add_logfiles(competition, "evaluation", {"library_phone2.txt": logfile_text(3)})
    publishing.publish(competition, None)
    with zipfile.ZipFile(exported(competition, tmp_path)) as archive:
        assert archive.read("evaluation/logfile03.txt") == logfile_text(3)


def test_an_imported_competition_still_guards_the_original_names(tmp_path):
    competition = make_phase().competition
    add_logfiles(competition, "evaluation", {"library_phone2.txt": logfile_text(3)})
    publishing.publish(competition, None)
    copy = imported(exported(competition, tmp_path), slug="copy", publish=True)
    assert copy.logfiles.get(name="logfile03").original_name == "library_phone2.txt"
    with pytest.raises(InputError, match="names the evaluation logfile"):
        extras.add_attachment(copy, None, "Notes", file=incoming("notes.md", b"See library_phone2."))


def test_the_number_of_files_in_an_export_does_not_grow_with_the_submissions(tmp_path):
    phase, counts = make_phase(), []
    for name in "AB":
        submit(make_team(phase, name), phase)
        with zipfile.ZipFile(exported(phase.competition, tmp_path)) as archive:
            counts.append(len(archive.namelist()))
    assert counts[0] == counts[1]


@pytest.fixture
def unpacked_export(tmp_path):
    phase = make_phase()
    submit(make_team(phase), phase)
    shutil.unpack_archive(exported(phase.competition, tmp_path), tmp_path / "unpacked")
    return tmp_path / "unpacked"


def test_an_export_takes_new_settings_and_further_logfiles(unpacked_export):
    toml = unpacked_export / "competition.toml"
    toml.write_text(toml.read_text().replace("Made-up walks", "Next year"))
    (unpacked_export / "training" / "more.txt").write_bytes(logfile_text(8))
    copy = imported(unpacked_export, slug="copy", publish=True)
    assert (copy.title, copy.teams.count()) == ("Next year", 1)
    assert copy.logfiles.get(published=None).name == "more"


def test_a_logfile_that_was_changed_in_an_export_is_refused_until_its_history_goes(unpacked_export):
    (unpacked_export / "evaluation" / "logfile01.txt").write_bytes(logfile_text(5))
    with pytest.raises(InputError, match=r"logfile01.txt: It was changed"):
        imported(unpacked_export, slug="copy")
    shutil.rmtree(unpacked_export / "export")
    copy = imported(unpacked_export, slug="copy")
    assert (copy.logfiles.count(), copy.teams.count()) == (3, 0)


@pytest.mark.parametrize(
    ("table", "change", "cause"),
    [
        ("submission", {"file_key": "submissions/of-another-competition"}, "It is damaged"),
        ("submission", {"team": 999}, "It is damaged"),
        ("team", {"paper": "no address"}, "It is damaged"),
        ("team", {"mascot": "owl"}, "Upgrade Posiboard"),
    ],
)
def test_an_export_with_a_faulty_row_leaves_nothing_behind(unpacked_export, table, change, cause):
    rows, before = unpacked_export / "export" / "rows" / f"{table}.jsonl", stored_files()
    rows.write_text(json.dumps(json.loads(rows.read_text()) | change))
    with pytest.raises(InputError, match=cause):
        imported(unpacked_export, slug="copy")
    assert (Competition.objects.count(), stored_files()) == (1, before)


def test_an_export_may_hold_a_logfile_that_still_waits_for_its_truth(tmp_path):
    competition = make_phase().competition
    add_logfiles(competition, "evaluation", {"later.txt": logfile_text(3, landmark_times=())})
    copy = imported(exported(competition, tmp_path), slug="copy", publish=True)
    assert copy.logfiles.get(published=None).original_name == "later.txt"
    with pytest.raises(InputError, match="It has no landmarks"):
        publishing.publish(copy, None)


@pytest.mark.parametrize(("given", "kept"), [("ground floor", "ground floor.png"), (".a.png", "map.a.png")])
def test_a_map_of_any_name_comes_back_from_an_export(tmp_path, given, kept):
    competition = make_phase().competition
    extras.add_floor_plan(
        competition, None, Calibration(given, 0, 10, 45, 7, 0, 0.05), incoming(given, png())
    )
    assert imported(exported(competition, tmp_path), slug="copy").floor_plans.get().name == kept


def test_a_file_that_an_import_would_pass_over_cannot_be_attached():
    with pytest.raises(InputError, match="named like a hidden file"):
        extras.add_attachment(make_phase().competition, None, "Settings", file=incoming(".config", b"1"))


def test_a_rescoring_that_ended_during_the_export_is_shown_after_the_import(tmp_path, client):
    phase = make_phase()
    submit(make_team(phase), phase, 2, floor=2)
    setup.change_competition(phase.competition, None, numbers={"floor_penalty": 4})
    rescore(phase, None)
    run_jobs()
    # As the export would have read it, a moment before the last evaluation.
    phase.competition.phases.update(shown_revision=1)
    imported(exported(phase.competition, tmp_path), slug="copy", publish=True)
    assert board(client, "copy")[0][0]["score"] == 6


def test_deleting_an_imported_draft_leaves_no_job_to_fail(tmp_path):
    phase = make_phase()
    submitting.submit(make_team(phase), phase, [Upload("late.csv", estimates_csv(3))])
    delete_draft(imported(exported(phase.competition, tmp_path), slug="copy"))
    run_jobs()
    assert not Job.objects.exists()

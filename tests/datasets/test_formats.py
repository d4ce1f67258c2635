"""Each format on the site, from the organizer's files to what teams get."""

import pytest

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.datasets import jobs
from posiboard.datasets.downloads import public_downloads
from posiboard.datasets.formats import format_of
from posiboard.datasets.services import extras, truth
from posiboard.submissions.services import submitting
from posiboard_scoring.errors import InputError
from posiboard_scoring.formats.registry import FORMATS
from posiboard_scoring.logfile.reader import read_logfile
from posiboard_scoring.public_site import Span
from posiboard_scoring.submission.reading import Upload
from tests.support.desk import Desk
from tests.support.formats import HIDDEN_NAME, SAMPLES
from tests.support.recordings import SITE, ranges, table, trace
from tests.support.site import add_logfiles, incoming, make_phase, make_team, make_user, run_jobs
from tests.support.walks import logfile_text

pytestmark = pytest.mark.django_db
each_format = pytest.mark.parametrize("sample", SAMPLES.values(), ids=SAMPLES)


def downloads(client, competition):
    return {each.path: client.get(each.url).getvalue() for each in public_downloads(competition)}


def scores(client, slug):
    board = client.get(f"/api/v1/competitions/{slug}/phases/final/leaderboard/").json()
    return [row["score"] for row in board["rows"]]


@each_format
def test_a_competition_is_scored_and_its_export_gives_the_same_files_and_board(sample, client, tmp_path):
    competition = sample.imported()
    phase = competition.phases.get()
    submitting.submit(make_team(phase), phase, [Upload("logfile01.csv", sample.estimates)])
    run_jobs()
    files = downloads(client, competition)
    assert scores(client, "sample") == [5]
    assert {f"evaluation/logfile01{sample.suffix}", f"training/survey{sample.suffix}"} <= files.keys()

    with (tmp_path / "export.zip").open("wb") as target:
        export_bundle(competition, target)
    with bundle_at(tmp_path / "export.zip") as exported:
        copy = import_bundle(exported, make_user(), slug="copy", publish=True)
    assert (downloads(client, copy), scores(client, "copy")) == (files, [5])
    assert format_of(copy) == format_of(competition)


@each_format
def test_teams_read_a_corrected_training_landmark_from_their_download(sample, client, tmp_path):
    competition = sample.imported()
    landmark = competition.logfiles.get(role="training").landmarks.first()
    truth.correct_landmark(landmark, None, "measured again", x=landmark.x + 0.25)
    run_jobs()
    for path, content in downloads(client, competition).items():
        (tmp_path / path.partition("/")[2]).write_bytes(content)
    logfile = read_logfile(tmp_path / f"survey{sample.suffix}", format=FORMATS[competition.rules.format])
    landmark.refresh_from_db()
    assert logfile.landmarks.x[0] == landmark.x


@each_format
def test_the_hidden_truth_is_found_among_other_files(sample):
    competition = sample.imported()
    listed = "".join(f"{x:.2f} {y:.2f}\n" for x, y in sample.positions).encode()
    with pytest.raises(InputError, match="hidden landmark"):
        extras.add_attachment(competition, None, "Notes", file=incoming("notes.txt", listed))


@each_format
def test_an_evaluation_recording_cannot_also_be_for_training(sample):
    twice = {
        f"training/{name.replace(HIDDEN_NAME, 'again')}": data for name, data in sample.evaluation.items()
    }
    with pytest.raises(InputError, match=f"again.*{HIDDEN_NAME}|{HIDDEN_NAME}.*again"):
        sample.imported(more=twice)


def test_another_recording_that_holds_its_own_truth_is_not_published():
    sample = SAMPLES["other"]
    marked = ranges() + "".join(f"mark,2000,{x},{y}\n" for x, y in sample.positions).encode()
    with pytest.raises(InputError, match=f"{HIDDEN_NAME}.uwb: It holds the position of a hidden landmark"):
        sample.imported(more={f"evaluation/{HIDDEN_NAME}.uwb": marked})


@pytest.mark.parametrize(
    "data", [trace(5, waypoints=()), table(5, places=[(0, 0, 0, 0)] * 60)], ids=["trace", "table"]
)
def test_a_recording_of_any_format_is_no_attachment(data):
    with pytest.raises(InputError, match="It is a logfile"):
        extras.add_attachment(make_phase().competition, None, "Notes", file=incoming("notes.dat", data))


@pytest.mark.parametrize(
    ("format", "name", "data", "looks"),
    [
        ("microsoft", "walk.txt", logfile_text(1), "a GetSensorData logfile"),
        ("microsoft", "scans.csv", table(), "a fingerprint table"),
        ("fingerprints", "walk.txt", trace(), "a Microsoft trace"),
        ("other", "walk.txt", logfile_text(1), "a GetSensorData logfile"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_of_another_format_is_refused_with_the_one_that_it_looks_like(format, name, data, looks):
    sample = SAMPLES[format]
    with pytest.raises(InputError, match=f"{name}: This looks like {looks}"):
        sample.imported(more={f"evaluation/{name}": data})
    with pytest.raises(InputError, match=f"{name}: This looks like {looks}"):
        add_logfiles(sample.imported(), "evaluation", {name: data})


def test_a_floor_gets_its_number_from_the_organizer_after_the_upload():
    desk = Desk(SAMPLES["microsoft"].imported(publish=False).phases.get())
    add_logfiles(desk.competition, "evaluation", {"mezzanine.txt": trace(3, floor="M")})
    assert "Its floor, 'M', needs a number" in desk.read("logfile", desk.logfile("mezzanine.txt").pk)
    assert "'M one' is not a floor's name with its number" in desk.post(
        "settings", recordings="", floors="M one"
    )

    desk.post("settings", recordings="", floors="LG1 = -2, M = 1")
    run_jobs()
    floors = {each.original_name: each.landmarks.first().floor for each in desk.competition.logfiles.all()}
    assert floors == {"mezzanine.txt": 1, "survey.txt": -2, f"{HIDDEN_NAME}.txt": 3}
    assert set(desk.competition.logfiles.values_list("status", "site")) == {("ready", SITE)}
    assert "TYPE_DIST1\t6.5223694" in desk.read(
        "approve-tag", desk.logfile("mezzanine.txt").pk, tag="TYPE_DIST1"
    )


def test_teams_need_no_number_to_read_a_floor_with_another_name(client, tmp_path):
    for path, content in downloads(client, SAMPLES["microsoft"].imported()).items():
        (tmp_path / path.partition("/")[2]).write_bytes(content)
    assert read_logfile(tmp_path / "survey.txt").landmarks.floor.tolist() == [-1, -1]


def test_the_format_stays_while_there_are_logfiles_and_its_options_go_with_it():
    desk = Desk(SAMPLES["other"].imported(publish=False).phases.get())
    assert "Remove them before" in desk.post("settings", rules="", preset="microsoft2021")
    assert format_of(desk.competition).can_stream
    desk.competition.logfiles.all().delete()
    desk.post("settings", rules="", preset="ipin2023", format="microsoft", coordinates="local")
    assert (format_of(desk.competition).name, desk.competition.format_options) == ("microsoft", {})


def test_options_that_cannot_be_right_are_refused_in_competition_toml():
    toml = SAMPLES["other"].files()["competition.toml"].replace(b'"ms"', b'"hours"')
    with pytest.raises(InputError, match=r"competition.toml: \[recordings\]: time_unit must be one of"):
        SAMPLES["other"].imported(more={"competition.toml": toml})


def test_a_span_that_was_stored_with_a_wild_timestamp_is_mended_and_the_public_copy_stays():
    phase = make_phase(published=False)
    add_logfiles(
        phase.competition, "validation", {"wild.txt": logfile_text(3) + b"ACCE;21012.0;1.0;0.1;0.2;9.8;3\n"}
    )
    rows = phase.competition.logfiles.filter(name="wild")
    right = rows.get()
    rows.update(end=21012, notes=[], wifi_gaps=[[0, 21012]])
    jobs.find_span.enqueue(logfile_id=right.pk)
    run_jobs()
    mended = rows.get()
    assert mended.span == right.span == Span(right.start, read_logfile(logfile_text(3)).span.end)
    assert (mended.notes, mended.wifi_gaps, mended.public_key) == (right.notes, [], right.public_key)
    assert "left out of its span: line" in mended.notes[0]

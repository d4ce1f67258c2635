"""What publishing refuses, whatever the order in which things arrived."""

import io
import re

import pytest
from django.utils import timezone

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Competition
from posiboard.competitions.services import setup
from posiboard.datasets.files import members_of
from posiboard.datasets.services import truth
from posiboard.datasets.services.extras import add_attachment, remove_extra
from posiboard.datasets.services.logfiles import remove_logfile
from posiboard.datasets.services.publishing import blockers, publish
from posiboard.organizer.reports import reports_on
from posiboard_scoring import read_logfile
from posiboard_scoring.errors import InputError
from tests.support.desk import Desk
from tests.support.files import upload
from tests.support.running import BUNDLE_TOML
from tests.support.site import add_logfiles, incoming, make_phase
from tests.support.walks import logfile_text, position

TIMES = (2.713, 6.402, 11.187, 14.951, 18.336)
HIDDEN = logfile_text(3, landmark_times=TIMES)
COPIED = r"secret\.txt: Its hidden truth is also in the training logfile"


def truth_csv(walk, clock=TIMES, decimals=9):
    """The places of a walk at TIMES, reached at the times of `clock`."""
    places = (position(walk, time) for time in TIMES)
    rows = (
        f"{at:.3f},{y:.{decimals}f},{x:.{decimals}f},1,10" for at, (y, x) in zip(clock, places, strict=True)
    )
    return "\n".join(["timestamp,latitude,longitude,floor,building", *rows]).encode()


LEAKS = {
    "ground truth": {"walk.txt": logfile_text(4), "GT_walk.csv": truth_csv(3)},
    "rounded, on another clock": {
        "walk.txt": logfile_text(4),
        "GT_walk.csv": truth_csv(3, [time + 1.5 for time in TIMES], decimals=5),
    },
    "rounded readings": {"walk.txt": HIDDEN.replace(b";0.1;", b";0.10;")},
    "the recording": {"walk.txt": logfile_text(3, truth_north=5)},
}


@pytest.fixture
def competition(db):
    return make_phase().competition


def named(competition, name):
    return competition.logfiles.get(original_name=name)


def exported_and_imported(competition, **options):
    export_bundle(competition, data := io.BytesIO())
    with members_of(incoming("export.zip", data.getvalue())) as files:
        return import_bundle(files, None, slug="again", **options)


@pytest.mark.parametrize("first", ["training", "evaluation"])
@pytest.mark.parametrize("leak", LEAKS)
def test_hidden_landmarks_are_not_published_as_training_in_either_order(competition, leak, first):
    files = {"training": LEAKS[leak], "evaluation": {"secret.txt": HIDDEN}}
    add_logfiles(competition, first, files.pop(first))
    publish(competition, None)
    add_logfiles(competition, *files.popitem())
    with pytest.raises(InputError, match=r"secret\.txt: .* the training logfile walk\.txt"):
        publish(competition, None)
    waiting = competition.logfiles.filter(published=None)
    assert "secret.txt" in reports_on(competition, [waiting.get()])[0].findings[0]


def test_an_honest_repeat_of_a_route_is_published(competition):
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    repeat = truth_csv(3, (2.904, 6.318, 11.562, 15.009, 18.871))
    add_logfiles(competition, "training", {"walk.txt": logfile_text(4), "GT_walk.csv": repeat})
    publish(competition, None)
    assert not competition.logfiles.filter(published=None).exists()


@pytest.mark.parametrize("moved", [False, True], ids=["here", "after export and import"])
@pytest.mark.parametrize("how", ["logfile removed", "truth replaced", "file removed"])
def test_what_has_been_public_cannot_become_hidden(competition, how, moved):
    if how == "file removed":
        attachment = add_attachment(competition, None, "Points", file=incoming("walk.csv", truth_csv(3)))
    else:
        add_logfiles(competition, "training", LEAKS["rounded readings"])
    publish(competition, None)
    if how == "file removed":
        remove_extra(attachment, None)
    elif how == "logfile removed":
        remove_logfile(named(competition, "walk.txt"), None)
    else:
        truth.replace_truth(named(competition, "walk.txt"), None, incoming("GT.csv", truth_csv(6)))
    competition = exported_and_imported(competition, publish=True) if moved else competition
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    with pytest.raises(InputError, match=r"walk\..* (once published|has been given out)"):
        publish(competition, None)


def test_positions_in_texts_that_were_public_cannot_become_hidden(competition):
    text = "Start at {:.9f}, {:.9f}.".format(*position(3, TIMES[0]))
    setup.change_competition(competition, None, description=text)
    setup.change_competition(competition, None, description="")
    setup.announce(competition, None, title="The start", text=text)
    setup.withdraw_announcement(competition.announcements.get(), None)
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    with pytest.raises(InputError) as refusal:
        publish(competition, None)
    places = {problem.file for problem in refusal.value.problems}
    assert places == {"An earlier description", "A withdrawn announcement"}


def test_a_logfile_that_was_never_published_can_change_its_role(competition):
    add_logfiles(competition, "training", {"secret.txt": HIDDEN})
    remove_logfile(named(competition, "secret.txt"), None)
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    assert blockers(competition) == []


def test_once_the_truth_is_released_a_copy_is_no_leak(competition):
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    add_logfiles(competition, "training", LEAKS["ground truth"])
    competition.truth_released = timezone.now()
    assert blockers(competition) == []


def test_published_truth_cannot_be_replaced_or_corrected_into_a_copy(competition):
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    publish(competition, None)
    survey, secret = named(competition, "survey.txt"), named(competition, "secret.txt")
    with pytest.raises(InputError, match=COPIED):
        truth.replace_truth(survey, None, incoming("GT.csv", truth_csv(3)))
    truth.replace_truth(named(competition, "survey.txt"), None, incoming("GT.csv", truth_csv(6)))
    with pytest.raises(InputError, match=COPIED):
        truth.replace_truth(secret, None, incoming("GT.csv", truth_csv(6, [time - 1 for time in TIMES])))

    def move(row):
        latitude, longitude = position(6, TIMES[row])
        truth.correct_landmark(
            secret.landmarks.all()[row], None, "Moved", latitude=latitude, longitude=longitude
        )

    move(0)
    with pytest.raises(InputError, match=COPIED):
        move(1)
    assert secret.landmarks.all()[1].y == pytest.approx(position(3, TIMES[1])[0], abs=1e-9)


def test_hidden_truth_cannot_be_replaced_by_what_a_published_file_holds(competition):
    add_attachment(competition, None, "Points", file=incoming("points.csv", truth_csv(6)))
    publish(competition, None)
    with pytest.raises(InputError, match=r"points\.csv: It holds the position"):
        truth.replace_truth(named(competition, "logfile01.txt"), None, incoming("GT.csv", truth_csv(6)))


@pytest.mark.parametrize("publishing", [False, True])
@pytest.mark.parametrize("name", ["truth-in-training", "rounded-copy"])
def test_a_bundle_that_would_leak_is_refused_naming_both_files(db, reference_data, name, publishing):
    with bundle_at(reference_data / "faults" / name) as files, pytest.raises(InputError) as refusal:
        import_bundle(files, None, publish=publishing)
    assert re.search(r"logfile01\.txt.*walk\.txt", *refusal.value.messages)
    assert not Competition.objects.exists()


def test_one_recording_is_not_evaluated_twice(competition):
    add_logfiles(competition, "evaluation", {"twice.txt": logfile_text(1, truth_north=1)})
    with pytest.raises(InputError, match=r"twice\.txt: .* logfile01\.txt, and would count twice"):
        publish(competition, None)


def test_a_logfile_whose_landmarks_are_all_excluded_is_not_published(competition):
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    for landmark in named(competition, "secret.txt").landmarks.all():
        truth.exclude_landmark(landmark, None, "In a lift")
    with pytest.raises(InputError, match="All its landmarks are excluded"):
        publish(competition, None)


def test_an_impossible_jump_is_not_published_until_it_is_excluded_and_cannot_come_back(competition):
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN + b"\nPOSI;19.5;6;23.1;7.6;1;10"})
    with pytest.raises(InputError, match="Jumps that no one could travel: 2,44"):
        publish(competition, None)
    landmark = named(competition, "secret.txt").landmarks.last()
    truth.exclude_landmark(landmark, None, "Mistyped")
    publish(competition, None)
    with pytest.raises(InputError, match="Jumps that no one could travel"):
        truth.exclude_landmark(named(competition, "secret.txt").landmarks.last(), None, "")


def test_a_published_name_stays_with_its_recording(competition):
    walks = {f"walk {walk}.txt": logfile_text(walk) for walk in range(3, 9)}
    add_logfiles(competition, "evaluation", walks)
    publish(competition, None)
    before = {name: named(competition, name).name for name in walks}
    for name in walks:
        remove_logfile(named(competition, name), None)
    competition = exported_and_imported(competition, publish=True)
    del walks["walk 8.txt"], before["walk 8.txt"]
    renamed = {f"again {name}": data for name, data in walks.items()}
    add_logfiles(competition, "evaluation", renamed | {"walk 8.txt": logfile_text(11)})
    publish(competition, None)
    assert {name: named(competition, f"again {name}").name for name in walks} == before
    assert named(competition, "walk 8.txt").name == "logfile09"


@pytest.mark.parametrize(
    ("role", "name", "walk"), [("evaluation", "logfile01", 1), ("training", "survey", 9)]
)
def test_a_removed_logfiles_name_passes_to_no_other_recording(competition, role, name, walk):
    file = f"{name}.txt"
    remove_logfile(named(competition, file), None)
    add_logfiles(competition, role, {file: logfile_text(5)})
    (report,) = reports_on(competition, [named(competition, file)])
    assert f"Another recording was published as {name}" in report.findings[0]
    with pytest.raises(InputError, match="Another recording was published"):
        publish(competition, None)
    remove_logfile(named(competition, file), None)
    add_logfiles(competition, role, {file: logfile_text(walk)})
    publish(competition, None)
    assert named(competition, file).name == name


def test_the_downloaded_training_logfile_holds_the_landmarks_that_count(competition, client, tmp_path):
    def downloaded(name):
        path = tmp_path / name
        path.write_bytes(client.get(f"/files/walks/training/{name}").getvalue())
        return read_logfile(path).landmarks

    first, second = named(competition, "survey.txt").landmarks.all()[:2]
    truth.correct_landmark(first, None, "Surveyed again", latitude=45.1243, floor=2)
    truth.exclude_landmark(second, None, "In a lift")
    landmarks = downloaded("survey.txt")
    assert (landmarks.time.tolist(), landmarks.latitude[0], landmarks.floor[0]) == (
        [3, 11, 15, 19],
        45.1243,
        2,
    )

    add_logfiles(competition, "training", {"walk.txt": logfile_text(4), "GT_walk.csv": truth_csv(4)})
    publish(competition, None)
    assert tuple(downloaded("walk.txt").time) == TIMES


def test_a_recording_that_was_saved_in_two_ways_is_pointed_out(competition):
    files = {"secret.txt": HIDDEN, "twice.txt": HIDDEN.replace(b";0.1;", b";0.10;")}
    add_logfiles(competition, "evaluation", files)
    (report,) = reports_on(competition, [named(competition, "twice.txt")])
    assert report.findings[0].startswith("Its landmarks are those of secret.txt.")


def test_a_refused_change_leaves_the_page_and_the_download_as_they_were(competition):
    add_logfiles(competition, "evaluation", {"secret.txt": HIDDEN})
    desk = Desk(competition.phases.get())
    pk = desk.logfile("survey.txt").pk
    assert re.search(COPIED, desk.post("logfile", pk, file=upload("GT.csv", truth_csv(3))))
    assert desk.get("public-copy", pk).getvalue() == logfile_text(9)
    assert not competition.former_files.exists()


def test_the_samples_that_teams_were_asked_for_stay(db):
    manifest = f'rules = "microsoft2021"\n{BUNDLE_TOML}'.encode()
    files = [incoming("competition.toml", manifest), incoming("evaluation/GT_a.csv", b"1,5,5,0\n9,8,9,0")]
    first = import_bundle(files, None, publish=True).logfiles.get().landmarks.first()
    truth.correct_landmark(first, None, "Surveyed again", x=6)
    with pytest.raises(InputError, match="2 s is not among them"):
        truth.correct_landmark(first, None, "Pressed late", time=2)

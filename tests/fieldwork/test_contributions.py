import io
import zipfile

import pytest
from django.core import mail
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.services import setup
from posiboard.contributions import limits
from posiboard.contributions.models import Contribution
from posiboard.contributions.services import offering, reviewing
from posiboard.core.storage import read_stored
from posiboard.datasets.services import extras
from posiboard.datasets.services.publishing import publish
from posiboard.people.services import delete_account
from posiboard.surveying.services.walks import save_marks
from posiboard_scoring import read_logfile
from posiboard_scoring.errors import InputError, TooLargeError
from posiboard_scoring.floormap import Calibration, format_calibrations
from tests.support import site
from tests.support.files import png, stored_files, upload
from tests.support.forms import forms_in
from tests.support.raw_walks import add_files, contribute, open_to_contributions, send, true_marks, zeroed
from tests.support.recordings import WAYPOINTS, trace
from tests.support.walks import logfile_text

WIFI = b"\nWIFI;5.0;905.0;Neighbours network;00:11:22:33:44:55;2412;-61"
PLACING = Calibration("plan.png", 1, 10, 45.124, 7.654, 0, 2)
PLAN = {"plan.png": png(), "plan.cal": format_calibrations([PLACING]).encode()}
Status = Contribution.Status


def page_of(contribution):
    return reverse("fieldwork:contribution", args=[contribution.workspace.competition.slug, contribution.pk])


def test_an_accepted_walk_is_published_with_its_landmarks_its_credit_and_no_network_name(
    competition, student
):
    contribution = contribute(competition, student, {"walk.txt": zeroed(logfile_text(7)) + WIFI, **PLAN})
    reviewing.accept(send(contribution), None, building=44)
    site.run_jobs()
    assert Client().get("/files/walks/training/old-library_walk.txt").status_code == 404
    publish(competition, None)

    public = Client().get("/files/walks/training/old-library_walk.txt").getvalue()
    found = read_logfile(public)
    assert [found.landmarks.y.tolist(), found.landmarks.building.tolist()] == [
        [m[1] for m in true_marks(7)],
        [44] * 5,
    ]
    assert found["WIFI"].size
    assert b"Neighbours" not in public
    assert b"00:11:22:33:44:55" not in public
    row = competition.logfiles.get(name="old-library_walk")
    assert (row.venue, row.credit, row.phone) == ("Old library", "A student", "A phone")
    assert competition.floor_plans.get().place == ("", 44, 1)


def test_a_contributed_plan_never_replaces_a_map(competition, student):
    extras.add_floor_plan(competition, None, PLACING, site.incoming("plan.png", png()))
    own = competition.floor_plans.get()
    contribution = send(contribute(competition, student, {"walk.txt": zeroed(logfile_text(7)), **PLAN}))
    assert "has a building 10 already" in reviewing.remarks_on(contribution)[0]
    assert reviewing.accept(contribution, None) == ["plan.png"]
    assert competition.floor_plans.get() == own


def test_only_its_contributor_and_the_organizers_see_it_and_only_the_one_changes_it(
    competition, organizer, student
):
    contribution = contribute(competition, student, {"walk.txt": zeroed(logfile_text(7)), **PLAN})
    walk, draft = contribution.workspace.walks.get(), contribution.workspace.drafts.get()
    routes = [("contribution", contribution), ("withdraw", contribution), ("walk", walk)]
    routes += [(name, draft) for name in ("draft", "draft-image", "cal")]
    urls = [reverse(f"fieldwork:{name}", args=["walks", row.pk]) for name, row in routes]

    for person, status in ((student, 200), (organizer, 200), (site.make_user(is_superuser=True), 404)):
        client = site.signed_in(person)
        assert {client.get(url).status_code for url in urls} == {status}
    assert {Client().get(url).status_code for url in urls} == {302}
    with pytest.raises(InputError, match="Only its contributor"):
        save_marks(walk, organizer, walk.version, [None] * 5)
    site.signed_in(student).post(page_of(send(contribution)), {"accept": "yes"})
    assert Contribution.objects.get().status == Status.SENT


def test_it_is_frozen_in_review_and_can_be_mended_when_changes_are_asked_for(
    competition, organizer, student, settings
):
    settings.SENDS_MAIL = True
    contribution = send(contribute(competition, student))
    walk = contribution.workspace.walks.get()
    with pytest.raises(InputError, match="has been sent"):
        save_marks(walk, student, walk.version, true_marks(6))

    answer = {"reply": "yes", "decision": "changes", "reason": "The <second> floor, surely?"}
    site.signed_in(organizer).post(page_of(contribution), answer)
    save_marks(walk, student, walk.version, true_marks(6))
    client = site.signed_in(student)
    page = client.get(page_of(contribution))
    assert "The &lt;second&gt; floor" in page.text
    [form] = [each for each in forms_in(page) if "send" in each.values]
    assert "Accept the licence" in form.send(client).text
    form.send(client, agreed="on")
    reviewing.reply(contribution, organizer, Status.DECLINED, "Too short.")

    site.run_jobs()
    assert [each.to[0] for each in mail.outbox] == [organizer.email, student.email] * 2
    assert "Too short." in mail.outbox[-1].body
    with pytest.raises(InputError, match="not in review"):
        reviewing.accept(contribution, organizer)


@pytest.mark.parametrize("leave", [offering.withdraw, lambda _, person: delete_account(person)])
def test_withdrawing_or_deleting_the_account_deletes_its_files(
    competition, student, django_capture_on_commit_callbacks, leave
):
    before = stored_files()
    contribution = send(contribute(competition, student, {"walk.txt": zeroed(logfile_text(7)), **PLAN}))
    with django_capture_on_commit_callbacks(execute=True):
        leave(contribution, student)
    assert stored_files() == before
    assert not Contribution.objects.exists()


def test_what_is_unfinished_cannot_be_sent(competition, student):
    contribution = offering.start(competition, student, "Hall")
    raw = zeroed(logfile_text(7))
    files = {
        "a.txt": raw,
        "b.txt": raw,
        "c.txt": logfile_text(8, landmark_times=()),
        "plan.png": png(),
        "n.doc": b"",
    }
    assert add_files(contribution, files) == ["n.doc"]
    with pytest.raises(InputError) as refusal:
        send(contribution)
    assert refusal.value.messages == [
        "a.txt: 5 of its 5 presses are not placed yet.",
        "b.txt: 5 of its 5 presses are not placed yet.",
        "b.txt: It is the same recording as a.txt. Remove one of them.",
        "c.txt: It was refused. Remove it.",
        "plan.png: It is not calibrated yet.",
    ]
    assert "It has no presses" in site.signed_in(student).get(page_of(contribution)).text


@pytest.mark.parametrize(
    ("recording", "marks", "venue", "cause"),
    [
        (7, 1, "Hall", "Its hidden truth is also in"),
        (1, 7, "Hall", "one recording cannot be both public"),
        (7, 7, "{1:.9f}, {0:.9f}".format(*true_marks(1)[0]), "position of a hidden landmark"),
        (9, 7, "Hall", "same recording as survey.txt"),
    ],
    ids=["guessed landmarks", "an evaluation recording", "a position as text", "a training recording"],
)
def test_a_leak_stops_the_acceptance_and_only_the_organizer_learns_of_it(
    competition, organizer, student, time_machine, recording, marks, venue, cause
):
    files = {"walk.txt": zeroed(logfile_text(recording))}
    contribution = send(contribute(competition, student, files, true_marks(marks), venue))
    client = site.signed_in(student)

    def seen():
        return [line for line in client.get(page_of(contribution)).text.splitlines() if "csrf" not in line]

    before = seen()
    assert cause in site.signed_in(organizer).post(page_of(contribution), {"accept": "yes"}).text
    assert seen() == before
    assert "idden" not in "".join(line for line in before if "visually-hidden" not in line)
    assert competition.logfiles.count() == 3


def test_an_answer_that_holds_a_hidden_position_is_not_sent(competition, student):
    reason = "The door is at {1:.9f}, {0:.9f}.".format(*true_marks(1)[0])
    with pytest.raises(InputError, match="hidden landmark"):
        reviewing.reply(send(contribute(competition, student)), None, Status.CHANGES, reason)


def test_a_position_that_a_contributor_was_told_cannot_become_hidden(competition, student):
    reason = "The door is at {1:.9f}, {0:.9f}.".format(*true_marks(3)[0])
    reviewing.reply(send(contribute(competition, student)), None, Status.CHANGES, reason)
    site.add_logfiles(competition, "evaluation", {"later.txt": logfile_text(3)})
    with pytest.raises(InputError, match=r"A reply on the contribution .*position of a hidden landmark"):
        publish(competition, None)


def test_a_licence_that_changed_must_be_accepted_again(competition, student):
    contribution = send(contribute(competition, student))
    setup.change_competition(competition, None, licence="CC0")
    with pytest.raises(InputError, match="sent under the licence CC BY"):
        reviewing.accept(contribution, None)


def test_a_page_that_showed_another_licence_does_not_send(competition, student):
    client = site.signed_in(student)
    page = client.get(page_of(contribute(competition, student)))
    [form] = [each for each in forms_in(page) if "send" in each.values]
    setup.change_competition(competition, None, licence="CC0")
    assert "has just changed to CC0" in form.send(client, phone="A phone", agreed="on").text
    assert Contribution.objects.get().status == Status.DRAFT


@pytest.mark.parametrize(
    ("rules", "recording", "count"),
    [
        ({"choices": {"coordinates": "local"}}, zeroed(logfile_text(7)), 5),
        ({"preset": "microsoft2021"}, trace(), len(WAYPOINTS)),
    ],
    ids=["a logfile", "a trace"],
)
def test_a_contribution_in_local_metres_is_published_with_its_landmarks(
    student, tmp_path, rules, recording, count
):
    competition = setup.create_competition(site.make_user(), slug="hall", title="Hall", **rules)
    setup.add_phase(competition, None, slug="final", kind="final", opens=timezone.now())
    open_to_contributions(competition)
    marks = [[step, 0.5, 2, 0] for step in range(count)]
    reviewing.accept(send(contribute(competition, student, {"walk.txt": recording}, marks)), None)
    site.run_jobs()
    publish(competition, None)

    zipfile.ZipFile(io.BytesIO(Client().get("/competitions/hall/data.zip").getvalue())).extractall(tmp_path)
    found = read_logfile(next(tmp_path.rglob("old-library_walk.txt"))).landmarks
    assert (found.x.tolist(), set(found.y), set(found.floor)) == ([*range(count)], {0.5}, {2})


def test_contributions_need_an_open_competition_and_that_a_licence(competition, student):
    reviewing.set_open(competition, None, False)
    with pytest.raises(InputError, match="takes no contributions"):
        offering.start(competition, student, "Hall")
    setup.change_competition(competition, None, licence="")
    with pytest.raises(InputError, match="licence"):
        reviewing.set_open(competition, None, True)


def test_each_limit_refuses_at_once_and_an_accepted_contribution_no_longer_counts(
    competition, student, settings
):
    first = send(contribute(competition, student))
    *_, last = (offering.start(competition, student, "Hall") for _ in range(limits.MOST_CONTRIBUTIONS - 1))
    with pytest.raises(TooLargeError, match="may have 5 contributions"):
        offering.start(competition, student, "One too many")

    settings.CONTRIBUTION_LIMIT, before, packed = 1_000_000, stored_files(), io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("long.txt", logfile_text(8) * 1000)
    for files in ({"long.zip": packed.getvalue()}, {f"{n}.png": png() for n in range(limits.MOST_FILES)}):
        with pytest.raises(TooLargeError, match="100 files and 1 MB"):
            add_files(last, files)
    data = {"upload": "yes", "uploads": upload("long.txt", logfile_text(8) * 1000)}
    reply = site.signed_in(student).post(page_of(last), data)
    assert reply.status_code == 413
    assert not hasattr(reply.wsgi_request, "_files")
    assert stored_files() == before

    reviewing.accept(first, None)
    offering.start(competition, student, "Room again")


def test_contributions_survive_an_export_and_can_be_reviewed_after_it(competition, student, tmp_path):
    send(contribute(competition, student, {"walk.txt": zeroed(logfile_text(7)), **PLAN}))
    unread = offering.start(competition, student, "Unread")
    offering.add_files(unread, student, [site.incoming("other.txt", zeroed(logfile_text(8)))])
    with (tmp_path / "export.zip").open("wb") as file:
        export_bundle(competition, file)

    with bundle_at(tmp_path / "export.zip") as files:
        copy = import_bundle(files, None, slug="copy")
    site.run_jobs()

    waiting, sent = reviewing.contributions_to(copy)
    assert copy.takes_contributions
    assert waiting.workspace.walks.get().marks == [None] * 5
    assert (sent.workspace.owner, sent.credit) == (None, "A student")
    reviewing.accept(sent, None)
    site.run_jobs()
    logfile = copy.logfiles.get(name="old-library_walk")
    assert read_logfile(read_stored(logfile.public_key)).landmarks.x.tolist() == [m[0] for m in true_marks(7)]
    assert copy.floor_plans.get().calibration == PLACING


def test_the_coordinates_stay_while_a_contribution_depends_on_them(student):
    competition = setup.create_competition(site.make_user(), slug="hall", title="Hall")
    open_to_contributions(competition)
    contribution = contribute(competition, student)
    with pytest.raises(InputError, match="depend on the coordinates"):
        setup.change_competition(competition, None, choices={"coordinates": "local"})
    reviewing.delete(contribution, None)
    setup.change_competition(competition, None, choices={"coordinates": "local"})

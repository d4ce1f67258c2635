import csv
import io
import zipfile
from datetime import timedelta

import pytest
from django.conf import settings
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.utils import timezone

from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Team
from posiboard.competitions.registration_questions import MOST_PDFS
from posiboard.competitions.services import teams
from posiboard.core.storage import read_stored
from posiboard.registration.models import Answer
from posiboard_scoring.errors import InputError
from tests.support.desk import CONFIRMED
from tests.support.entering import JSON, api_of
from tests.support.files import stored_files
from tests.support.forms import form_with
from tests.support.registering import PDF, QUESTIONS, answer, ask_questions, pdf
from tests.support.running import BUNDLE_TOML, write_bundle
from tests.support.site import make_phase, make_team, make_user, member_of, organizer_of, signed_in, submit
from tests.support.walks import estimates_csv

TEAM = "/api/v1/competitions/walks/team/"
PAGE = "/competitions/walks/team/"
NEW = {"name": "New", "accept_terms": True}


def test_no_team_is_created_after_the_deadline_but_one_can_be_joined(desk, time_machine):
    closes = timezone.now().replace(microsecond=0) + timedelta(hours=1)
    typed = {"registration_closes_clock": f"{closes:%Y-%m-%dT%H:%M:%S}", "registration_closes_zone": "UTC"}
    desk.post("registration", settings="yes", **typed)
    time_machine.move_to(closes, tick=False)
    invitation = signed_in(make_user()).post(TEAM, NEW, JSON).json()["invitation"]
    time_machine.move_to(closes + timedelta(seconds=1))
    late = signed_in(make_user())
    refusal = late.post(TEAM, NEW | {"name": "Late"}, JSON)
    assert (refusal.status_code, "Registration closed" in refusal.text) == (403, True)
    assert "Registration closed" in late.post(f"{PAGE}create/", {"name": "Late"}).text
    assert late.post(f"{TEAM}join/", {"invitation": invitation}, JSON).status_code == 200
    assert Team.objects.count() == 1


def test_the_deadline_reopens_in_the_zone_that_was_typed(desk):
    typed = {"registration_closes_clock": "2040-07-01T23:59", "registration_closes_zone": "Asia/Tokyo"}
    page = desk.post("registration", settings="yes", **typed)
    assert desk.competition.registration_closes.isoformat() == "2040-07-01T14:59:00+00:00"
    assert 'value="2040-07-01T23:59:00"' in page
    assert '<option value="Asia/Tokyo" selected>' in page
    assert desk.last_act == "Changed the competition's registration closes."


def test_a_script_reads_the_questions_and_answers_them(desk):
    ask_questions(desk.competition, teams_need_affiliation=True)
    api = signed_in(make_user())
    asked = api.get("/api/v1/competitions/walks/").json()["registration_questions"]
    assert [each["choices"] for each in asked] == [[], [], ["Student", "Industry"], ["yes", "no"]]
    assert len(api.post(TEAM, NEW, JSON).json()["errors"]) == 3
    given = {"affiliation": "UJI", "country": "es", "answers.description": pdf(), "answers.level": "Student"}
    team = api.post(TEAM, NEW | given).json()
    assert (team["country"], team["answers"]) == ("ES", {"description": "system.pdf", "level": "Student"})
    changed = api.patch(f"{TEAM}registration/", {"answers": {"attends": False, "level": ""}}, JSON).json()
    assert (changed["affiliation"], changed["answers"]) == (
        "UJI",
        {"description": "system.pdf", "attends": "no"},
    )
    assert api.get(f"{TEAM}registration/").json()["answers"] == changed["answers"]
    body = encode_multipart(BOUNDARY, {"answers.description": pdf("new.pdf", PDF * 2)})
    assert api.patch(f"{TEAM}registration/", body, MULTIPART_CONTENT).json()["affiliation"] == "UJI"
    assert api.get(f"{TEAM}answers/description.pdf").getvalue() == PDF * 2


@pytest.mark.parametrize(
    ("given", "status", "cause"),
    [
        ({"answers.description": pdf("a.pdf", b"<script>")}, 400, "not a PDF"),
        ({"answers.description": pdf("a.pdf", b"")}, 400, "not a PDF"),
        ({"answers.description": pdf("a.pdf", PDF.ljust(20_000_001))}, 413, "limit of 20 MB"),
        ({"answers.description": "text"}, 400, "takes a PDF"),
        ({"answers.phones": pdf()}, 400, "not a file"),
        ({"answers.phones": "x" * 5001}, 400, "5000 characters"),
        ({"answers.phones": "a\0b"}, 400, "null character"),
        ({"answers.level": "Chair"}, 400, "Student, Industry"),
        ({"answers.colour": "red"}, 400, "No question"),
        ({"country": "Spain"}, 400, "ISO code"),
        ({"name": "Best XY"}, 400, "kept for"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_registration_that_is_refused_names_its_cause_and_leaves_nothing(desk, given, status, cause):
    ask_questions(desk.competition)
    before = stored_files()
    reply = signed_in(make_user()).post(TEAM, NEW | {"answers.description": pdf()} | given)
    assert (reply.status_code, cause in reply.text) == (status, True)
    assert (Team.objects.count(), stored_files()) == (0, before)


def test_every_pdf_that_may_be_asked_for_fits_in_one_request():
    assert MOST_PDFS * settings.PDF_LIMIT < settings.REGISTRATION_LIMIT


def test_a_pdf_is_only_ever_a_download_for_its_team_and_the_organizers(desk):
    team, rival = make_team(desk.phase), make_team(desk.phase, "B")
    ask_questions(desk.competition)
    answer(team, description=pdf("page.html", PDF.ljust(20_000_000)))
    own = f"{PAGE}answers/description.pdf"
    for reply in (desk.get("answer-file", team.pk, "description"), signed_in(member_of(team)).get(own)):
        assert reply["Content-Disposition"] == 'attachment; filename="page.html.pdf"'
        assert (reply["Content-Type"], reply["X-Content-Type-Options"]) == (
            "application/octet-stream",
            "nosniff",
        )
        assert len(reply.getvalue()) == 20_000_000
    assert signed_in(member_of(rival)).get(own).status_code == 404


def test_a_team_is_asked_for_what_is_required_later_and_teammates_edits_both_hold(desk):
    team = make_team(desk.phase)
    ask_questions(desk.competition)
    browser = signed_in(member_of(team))
    assert "ask for more: Technical description" in browser.get(PAGE).text
    answer(team, phones="One")
    old_tab = form_with(browser.get(f"{PAGE}registration/"), "affiliation")
    answer(team, phones="Two", description=pdf("second.pdf"))
    assert old_tab.send(browser, affiliation="UJI").status_code == 302
    seen = api_of(team).get(TEAM).json()
    assert (seen["affiliation"], seen["answers"]) == ("UJI", {"description": "second.pdf", "phones": "Two"})
    assert "ask for more" not in browser.get(PAGE).text


def test_organizers_add_change_order_and_remove_questions(desk, django_capture_on_commit_callbacks):
    team, before = make_team(desk.phase), stored_files()
    desk.post("registration", add="yes", label="Level", kind="choice", choices="A\r\n\r\n B ")
    desk.post("registration", add="yes", label="Level", kind="text")
    desk.post("registration", add="yes", label="Description", kind="pdf")
    assert "different choices" in desk.post(
        "registration", add="yes", label="One", kind="choice", choices="A"
    )
    desk.post("registration-question", "level", label="Your level", choices="A\nB\nC", required="on")
    desk.post("move-registration-question", "level-2")
    assert desk.competition.registration_questions[:2] == [
        {"key": "level-2", "label": "Level", "kind": "text"},
        {"key": "level", "label": "Your level", "kind": "choice", "choices": [*"ABC"], "required": True},
    ]
    answer(team)
    with django_capture_on_commit_callbacks(execute=True):
        desk.post("remove-registration-question", "description", **CONFIRMED)
    assert (Answer.objects.count(), stored_files()) == (0, before)


def test_a_question_cannot_give_a_hidden_landmark_away(desk):
    landmark = desk.logfile().landmarks.last()
    label = f"Were you at {landmark.y:.8f}, {landmark.x:.8f} at {landmark.time}?"
    assert "This text is public" in desk.post("registration", add="yes", label=label, kind="text")
    assert desk.competition.registration_questions == []


def test_the_csv_has_contacts_and_answers_that_excel_reads_as_text(desk):
    ask_questions(desk.competition, terms="Be fair.")
    team = make_team(desk.phase, "Łódź", make_user("zoe@example.org", name="Zoë"))
    teams.join_team(team, make_user("mate@example.org"))
    make_team(make_phase("elsewhere"), member=member_of(team))
    teams.join_team(team, leaver := make_user())
    team.memberships.filter(user=leaver).update(left=timezone.now())
    answer(team, phones="=1+1\nand more")
    data = desk.get("teams-csv").content
    [row] = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert data.startswith(b"\xef\xbb\xbf")
    assert (row["team"], row["emails"]) == ("Łódź", "zoe@example.org, mate@example.org")
    assert (row["terms_version"], row["terms_accepted_by"]) == ("1", "zoe@example.org")
    assert (row["answer_description"], row["answer_phones"]) == ("system.pdf", "'=1+1\nand more")


def test_the_zip_has_the_files_that_count_as_they_were_sent(desk):
    phase = desk.phase
    first, second, cheat = (make_team(phase, name) for name in ("A", "../B", "C"))
    for team, metres in ((first, 5), (first, 2), (first, 9), (second, 3), (cheat, 1)):
        submit(team, phase, metres)
    teams.set_team_status(cheat, None, Team.Status.DISQUALIFIED)
    archive = zipfile.ZipFile(io.BytesIO(desk.get("counted-zip").getvalue()))
    index = list(csv.DictReader(io.StringIO(archive.read("submissions.csv").decode("utf-8-sig"))))
    assert {row["team"]: archive.read(row["file"]) for row in index} == {
        "A": estimates_csv(2),
        "../B": estimates_csv(3),
    }
    assert len(archive.namelist()) == 3
    assert not [name for name in archive.namelist() if ".." in name]


@pytest.mark.django_db
def test_where_each_logfile_has_its_own_try_the_zip_says_which_file_counts_for_which():
    phase = make_phase(preset="ipin2023", tries=2)
    team = make_team(phase)
    both, second = submit(team, phase, 3), submit(team, phase, 1, walks=(2,))
    reply = signed_in(organizer_of(phase)).get("/organize/walks/counted-submissions.zip")
    index = zipfile.ZipFile(io.BytesIO(reply.getvalue())).read("submissions.csv").decode("utf-8-sig")
    assert [(row["submission"], row["counts_for"]) for row in csv.DictReader(io.StringIO(index))] == [
        (str(both.pk), "logfile01"),
        (str(second.pk), "logfile02"),
    ]


def test_settings_questions_and_answers_survive_an_export(desk, tmp_path):
    closes = timezone.now() + timedelta(days=1)
    team = make_team(desk.phase)
    ask_questions(desk.competition, registration_closes=closes, teams_need_affiliation=True)
    answer(team, level="Student")
    Team.objects.update(affiliation="UJI", country="ES")
    (tmp_path / "export.zip").write_bytes(desk.export())
    with bundle_at(tmp_path / "export.zip") as files:
        copy = import_bundle(files, None, slug="copy")
    assert (copy.registration_questions, copy.registration_closes) == (QUESTIONS, closes)
    assert copy.teams_need_affiliation
    assert copy.teams.values_list("affiliation", "country").get() == ("UJI", "ES")
    answers = {each.key: each for each in copy.teams.get().registration_answers.all()}
    assert (answers["level"].text, read_stored(answers["description"].file_key)) == ("Student", PDF)


@pytest.mark.django_db
@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ('key = "a"', "label is missing"),
        ('key = "A b"\nlabel = "A"', "Its key must"),
        ('key = "a"\nlabel = "A"\nkind = "file"', "one of text, choice"),
        ('key = "a"\nlabel = "A"\nkind = "choice"\nchoices = [1, [2]]', "Each choice is text"),
    ],
)
def test_a_faulty_question_in_a_bundle_is_named(tmp_path, question, cause):
    folder = write_bundle(tmp_path / "bundle")
    (folder / "competition.toml").write_text(f"{BUNDLE_TOML}\n[[registration_questions]]\n{question}\n")
    with pytest.raises(InputError, match=cause), bundle_at(folder) as files:
        import_bundle(files, None)

import pytest
from django.test import Client

from posiboard.bundles.services.importing import import_bundle
from posiboard.competitions.services import setup, teams
from posiboard.datasets.access import files_to_pass_on
from posiboard.datasets.downloads import public_downloads
from posiboard.datasets.figure_plans import FigurePlans
from posiboard.datasets.services import extras, sharing, truth
from posiboard.datasets.services.publishing import publish
from posiboard_scoring.errors import InputError
from tests.support.releases import add_map, exported_and_imported, named, replace, unzipped
from tests.support.site import incoming, make_phase, make_team, make_user, member_of, signed_in, submit
from tests.support.walks import logfile_text

pytestmark = pytest.mark.django_db
API = "/api/v1/competitions/walks"
RESTRICTED = {"validation/logfile01.txt", "validation/GT_logfile01.csv", "maps/floor2.png", "other/notes.txt"}
PUBLIC = {"training/survey.txt", "validation/logfile02.txt", "maps/floor1.png", "maps/maps.cal"}


@pytest.fixture(params=["open by default", "closed by default"])
def phase(request):
    """With the files of RESTRICTED for approved teams, and those of PUBLIC for all."""
    phase = make_phase(kind="validation", published=False)
    competition = phase.competition
    add_map(competition, floor=1)
    add_map(competition, floor=2)
    extras.add_attachment(competition, None, "Notes", file=incoming("notes.txt", b"Hello"))
    truth.exclude_landmark(named(competition, "logfile01.txt").landmarks.first(), None, "in a lift")
    publish(competition, None)
    is_closed = request.param == "closed by default"
    setup.change_competition(competition, None, downloads_need_approval=is_closed)
    for rows in (competition.logfiles, competition.floor_plans, competition.attachments):
        restricted = {"name__in": ["logfile01", "floor2.png", "notes.txt"]}
        chosen = rows.exclude(**restricted) if is_closed else rows.filter(**restricted)
        sharing.set_access(competition, None, chosen, access="public" if is_closed else "teams")
    return phase


def applicant_of(phase):
    teams.create_team(phase.competition, applicant := make_user(), "Waiting")
    return applicant


def test_every_way_to_the_files_gives_a_visitor_only_the_public_ones(phase):
    visitors = [(Client(), PUBLIC), (signed_in(applicant_of(phase)), PUBLIC)]
    for client, expected in [*visitors, (signed_in(member_of(make_team(phase))), PUBLIC | RESTRICTED)]:
        for address in ("data.zip", "data/releases/1/data.zip"):
            files = unzipped(client.get(f"/competitions/walks/{address}").getvalue())
            assert set(files) == expected
            assert (b"floor2" in files["maps/maps.cal"]) == (expected != PUBLIC)
        for query in ({}, {"release": 1}):
            assert {each["path"] for each in client.get(f"{API}/files/", query).json()} == expected
        for path in PUBLIC | RESTRICTED:
            for address in (f"/files/walks/{path}", f"/competitions/walks/data/releases/1/files/{path}"):
                assert client.get(address).status_code == (200 if path in expected else 403), address
        selection = unzipped(client.get("/competitions/walks/data/selection.zip?all=yes").getvalue())
        assert set(selection) == {path for path in expected if path.startswith(("training", "validation"))}
        assert len(client.get(f"{API}/logfiles/").json()) == sum(path.endswith(".txt") for path in selection)
        assert client.get(f"{API}/releases/").json()[0]["restricted"] == len(RESTRICTED - expected)
        page = client.get("/competitions/walks/data/").text
        assert {path for path in PUBLIC | RESTRICTED if f"/files/walks/{path}" in page} == expected
        template = client.get("/competitions/walks/validation/template.csv")
        assert template.status_code == (403 if expected == PUBLIC else 200)


def test_reports_and_maps_in_figures_follow_the_access(phase):
    competition, team = phase.competition, make_team(phase)
    submission = submit(team, phase)
    addresses = [f"/submissions/{submission.pk}/{each}" for each in ("report/", "report/errors.csv")]
    outsider = signed_in(applicant_of(phase))
    assert [signed_in(member_of(team)).get(each).status_code for each in addresses] == [200, 200]
    assert [outsider.get(each).status_code for each in addresses] == [403, 403]
    assert [each.calibration.floor for each in FigurePlans(make_user(), competition).maps] == [1]
    assert len(FigurePlans(member_of(team), competition).maps) == 2

    sharing.set_access(competition, None, competition.logfiles.all(), access="public")
    assert [outsider.get(each).status_code for each in addresses] == [200, 200]
    figure = f"/submissions/{submission.pk}/report/figure.json?name=map-logfile01"
    image = outsider.get(figure).json()["layout"]["images"][0]["source"]
    assert outsider.get(image).status_code == 200
    sharing.set_access(competition, None, competition.floor_plans.all(), access="teams")
    assert image not in outsider.get(figure).text
    assert outsider.get(image).status_code == 404


def test_a_new_map_of_a_floor_and_its_earlier_versions_have_one_access(phase):
    add_map(phase.competition, floor=2, shade=100)
    publish(phase.competition, None)
    for prefix in ("/files/walks", *(f"/competitions/walks/data/releases/{each}/files" for each in (1, 2))):
        assert Client().get(f"{prefix}/maps/floor2.png").status_code == 403


def test_what_is_public_may_be_passed_on_unless_an_organizer_says_otherwise(phase):
    competition = phase.competition

    def passed_on():
        return {each.path for each in public_downloads(competition, files_to_pass_on(competition))}

    assert passed_on() == PUBLIC
    sharing.set_access(competition, None, competition.floor_plans.all(), pass_on=False)
    sharing.set_access(competition, None, competition.attachments.all(), pass_on=True)
    assert passed_on() == {"training/survey.txt", "validation/logfile02.txt", "other/notes.txt"}


@pytest.mark.parametrize("with_history", [True, False])
def test_the_access_survives_export(phase, with_history):
    exported_and_imported(phase.competition, with_history=with_history, publish=True)
    assert set(unzipped(Client().get("/competitions/copy/data.zip").getvalue())) == PUBLIC


def test_an_export_keeps_apart_a_logfile_that_was_uploaded_under_anothers_name():
    competition = make_phase().competition
    replace(named(competition, "logfile01.txt"), logfile_text(11), "logfile02.txt")
    publish(competition, None)
    second = competition.logfiles.filter(name="logfile02")
    sharing.set_access(competition, None, second, access="teams")
    sharing.describe(competition, None, second, credit="A\N{NO-BREAK SPACE}lab")
    copies = exported_and_imported(competition).logfiles.exclude(access="")
    assert list(copies.values_list("name", "credit")) == list(second.values_list("name", "credit"))


def imported(tables):
    text = f'slug = "walks"\ntitle = "Walks"\n{tables}'
    files = {"competition.toml": text.encode(), "other/notes.txt": b"Hello"}
    files |= {
        "training/a [1].txt": logfile_text(1),
        "training/b.txt": logfile_text(2),
        "evaluation/crypt.txt": logfile_text(3),
    }
    return import_bundle([incoming(*each) for each in files.items()], None)


def test_competition_toml_sets_access_venue_and_credit_by_path():
    competition = imported("""
        [[files]]
        paths = ["Training/", "evaluation/cr*"]
        access = "teams"
        credit = "A lab"
        [[files]]
        paths = ["training/a [1].txt", "other/*.txt"]
        access = "public"
        pass_on = false
    """)
    assert sorted(competition.logfiles.values_list("original_name", "access", "pass_on", "credit")) == [
        ("a [1].txt", "public", False, "A lab"),
        ("b.txt", "teams", None, "A lab"),
        ("crypt.txt", "teams", None, "A lab"),
    ]
    assert competition.attachments.get().pass_on is False


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ('[[files]]\npaths = ["map/*"]\naccess = "teams"', r"is at map/\*"),
        ('[[files]]\npaths = ["other"]\naccess = "secret"', "one of public, teams"),
        ('[[files]]\npaths = ["other"]\nvenue = "Museum"', "Only logfiles"),
        ('[files]\npaths = ["other"]', "double brackets"),
    ],
)
def test_a_slip_in_the_files_of_competition_toml_is_refused(table, cause):
    with pytest.raises(InputError, match=cause):
        imported(table)

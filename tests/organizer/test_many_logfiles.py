"""Paging, filtering and acting on many logfiles, on the Data page and in the organizers' list."""

from urllib.parse import urlencode

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from posiboard.competitions.groups import group_by_logfile
from posiboard.competitions.services import setup
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.services.publishing import publish
from tests.support.desk import CONFIRMED, text_of
from tests.support.forms import forms_in
from tests.support.releases import unzipped
from tests.support.site import add_logfiles, make_team, submit
from tests.support.walks import logfile_text

pytestmark = pytest.mark.django_db
DATA = "/competitions/walks/data/"


def multiply(competition, numbers):
    """Published copies of the training logfile, in two venues by turns, each with a file of landmarks."""
    survey = competition.logfiles.filter(name="survey")
    row = survey.values().get() | {"id": None, "separate_truth": True}
    copies = Logfile.objects.bulk_create(
        Logfile(**row | {"name": f"walk{n:03d}", "original_name": f"walk{n:03d}.txt", "venue": "AB"[n % 2]})
        for n in numbers
    )
    landmarks = list(survey.get().landmarks.values())
    Landmark.objects.bulk_create(
        Landmark(**landmark | {"id": None, "logfile_id": copy.pk})
        for copy in copies
        for landmark in landmarks
    )
    publish(competition, None)


def act(desk, route, query, **typed):
    address = f"{desk.url(route)}?{urlencode(query, doseq=True)}"
    [form] = [each for each in forms_in(desk.client.get(address)) if "listed" in each.values]
    return lambda: text_of(desk.client.post(address, form.values | typed, follow=True))


def test_the_number_of_queries_does_not_grow_with_the_logfiles(desk):
    def counts():
        release = f"{DATA}releases/{desk.competition.releases.count()}/"
        api = [f"/api/v1/competitions/walks/{each}" for each in ("files/", "logfiles/", "files/?release=2")]
        files = [f"/files/walks/training/{each}" for each in ("walk001.txt", "GT_walk001.csv")]
        public = [DATA, f"{DATA}?venue=A", f"{DATA}selection.zip?all=1", release, *api, *files]
        own = [desk.url("logfiles") + "?role=training", desk.url("selection-access") + "?which=all"]
        found = {}
        for client, address in [
            *((Client(), each) for each in public),
            *((desk.client, each) for each in own),
        ]:
            with CaptureQueriesContext(connection) as queries:
                assert client.get(address).status_code == 200
            found[address.replace(release, "release")] = len(queries)
        return found

    multiply(desk.competition, range(55))
    few = counts()
    multiply(desk.competition, range(55, 400))
    assert counts() == few


def test_the_data_page_pages_filters_and_downloads_a_selection(desk):
    multiply(desk.competition, range(120))

    def rows(**query):
        return Client().get(DATA, query).context["rows"]

    def selection(**query):
        return list(unzipped(Client().get(f"{DATA}selection.zip", query).getvalue()))

    names = [row.logfile.name for page in (1, 2, 3) for row in rows(page=page)]
    assert names == ["survey", *(f"walk{n:03d}" for n in range(120)), "logfile01", "logfile02"]
    assert [row.logfile.name for row in rows(q="WALK11", venue="B")] == [
        f"walk11{n}" for n in (1, 3, 5, 7, 9)
    ]
    ticked = [rows()[1].handle, rows(role="evaluation")[1].handle]
    assert selection(logfile=ticked) == [
        "training/walk000.txt",
        "training/GT_walk000.csv",
        "evaluation/logfile02.txt",
    ]
    assert len(selection(all="yes", venue="A")) == 2 * 60
    assert "Tick the logfiles" in Client().get(f"{DATA}selection.zip", follow=True).text


def test_organizers_act_on_all_that_match_or_on_those_ticked(desk):
    multiply(desk.competition, range(120))
    logfiles, in_a = desk.competition.logfiles, {"which": "all", "venue": "A"}
    assert "60 logfiles is saved" in act(desk, "selection-access", in_a, access="teams", pass_on="default")()
    assert set(logfiles.filter(access="teams")) == set(logfiles.filter(venue="A"))
    act(desk, "selection-access", {"which": "all"}, access="mixed", pass_on="no")()
    act(desk, "describe-selection", {"which": "all", "q": "walk"}, credit="A lab")()
    assert logfiles.filter(access="teams", pass_on=False, venue="A", credit="A lab").count() == 60

    ticked = {"logfile": [desk.logfile(f"walk00{n}.txt").pk for n in (1, 3)]}
    assert list(unzipped(desk.get("download-selection", **ticked).getvalue())) == [
        "training/walk001.txt",
        "training/walk003.txt",
    ]
    assert "Removed 2 logfiles" in act(desk, "remove-selection", ticked, **CONFIRMED)()
    assert "Removed 60 logfiles" in act(desk, "remove-selection", in_a, **CONFIRMED)()
    assert (logfiles.count(), desk.competition.former_files.count()) == (61, 62)
    assert "Tick the logfiles" in text_of(desk.client.get(desk.url("remove-selection"), in_a, follow=True))


def test_a_selection_is_removed_whole_as_it_was_listed_or_not_at_all(desk):
    remove = act(desk, "remove-selection", {"which": "all"}, **CONFIRMED)
    add_logfiles(desk.competition, "training", {"late.txt": logfile_text(7)})
    assert "The selection has changed" in remove()
    submit(make_team(desk.phase), desk.phase)
    assert "Teams have submitted" in act(desk, "remove-selection", {"which": "all"}, **CONFIRMED)()
    assert desk.competition.logfiles.count() == 4


def test_a_selection_moves_to_its_group_and_the_others_stay_in_theirs(desk):
    setup.change_competition(desk.competition, None, groups={"All": ["logfile*"]})
    act(desk, "selection-group", {"logfile": desk.logfile("logfile02.txt").pk}, group="Evening")()
    names = ["logfile01", "logfile02"]
    assert group_by_logfile(desk.competition.groups, names) == {"logfile01": "All", "logfile02": "Evening"}
    assert [row.logfile.name for row in Client().get(DATA, {"group": "Evening"}).context["rows"]] == [
        "logfile02"
    ]
    act(desk, "selection-group", {"which": "all"}, group="")()
    assert desk.competition.groups == {}


def test_the_data_page_has_no_columns_for_recordings_that_it_lacks(desk):
    def headings():
        return [Client().get(DATA).text.count(f">{each}</th>") for each in ("Phone", "Sensors", "SHA-256")]

    desk.competition.logfiles.update(phone="A phone")
    assert headings() == [2, 3, 2]
    desk.competition.logfiles.filter(role="evaluation").update(original_key="", public_key="")
    assert headings() == [1, 2, 1]
    desk.competition.logfiles.update(phone="")
    assert headings() == [0, 2, 1]
    desk.competition.logfiles.update(original_key="", public_key="")
    assert headings() == [0, 0, 0]


def test_the_publish_page_counts_all_new_logfiles_and_names_the_first(desk):
    multiply(desk.competition, range(203))
    desk.competition.logfiles.filter(name__startswith="walk").update(published=None)
    desk.competition.released_files.filter(since=2).delete()
    page = desk.read("publish")
    assert "203 training logfiles" in page
    assert ["walk199.txt" in page, "walk200.txt" in page] == [True, False]
    assert "See all training logfiles" in page


@pytest.mark.parametrize("query", ["", "?release=2"])
def test_the_api_gives_working_addresses_whatever_a_logfile_is_called(desk, query):
    add_logfiles(desk.competition, "training", {"Süd 50% #1 (a&b)?.txt": logfile_text(8)})
    publish(desk.competition, None)
    listed = Client().get(f"/api/v1/competitions/walks/files/{query}").json()
    assert "training/Süd 50% #1 (a&b)?.txt" in [each["path"] for each in listed]
    assert [len(Client().get(each["url"]).getvalue()) for each in listed] == [
        each["bytes"] for each in listed
    ]

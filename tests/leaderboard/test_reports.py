import csv
import io
from datetime import timedelta

import pytest
from django.urls import reverse
from django.utils import timezone

from posiboard.competitions.models import Team
from posiboard.competitions.services.disclosing import release_truth
from posiboard.competitions.services.setup import change_competition, change_phase
from posiboard.competitions.services.teams import create_team, set_team_status
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.services.extras import add_floor_plan
from posiboard.datasets.services.publishing import publish
from posiboard.submissions.services import submitting
from posiboard_scoring.floormap import Calibration
from posiboard_scoring.submission.reading import Upload
from tests.support.files import png
from tests.support.site import (
    incoming,
    make_phase,
    make_team,
    make_user,
    member_of,
    organizer_of,
    signed_in,
    submit,
)
from tests.support.walks import SITE, estimates_csv

pytestmark = pytest.mark.django_db
PARTS = ("", "figure.json?name=map-logfile01", "errors.csv", "tracks.kml", "tracks.geojson")


def statuses(client, submission):
    return {client.get(f"/submissions/{submission.pk}/report/{part}").status_code for part in PARTS}


@pytest.mark.parametrize("fields", [{"results": "sealed"}, {}, {"tries": 10}])
def test_while_the_truth_is_hidden_a_report_is_for_organizers(client, fields):
    phase = make_phase(**fields)
    team = make_team(phase)
    submission = submit(team, phase)
    assert statuses(signed_in(organizer_of(phase)), submission) == {200}
    assert statuses(signed_in(member_of(team)), submission) == {403}
    assert statuses(client, submission) == {404}


def test_where_the_truth_is_published_anyone_may_read_a_report_of_a_listed_team(client):
    phase = make_phase(kind="validation")
    team = make_team(phase)
    submission = submit(team, phase)
    assert statuses(client, submission) == {200}
    set_team_status(team, None, Team.Status.DISQUALIFIED)
    assert statuses(client, submission) == {404}
    assert statuses(signed_in(member_of(team)), submission) == {200}


def test_a_report_has_the_statistics_the_phone_and_the_wifi_gaps(client):
    phase = make_phase(kind="validation")
    Logfile.objects.filter(name="logfile01").update(phone="<i>S4</i>", wifi_gaps=[[2, 9]])
    url = f"/submissions/{submit(make_team(phase), phase, 2, floor=2).pk}/report/"
    page = client.get(url).text
    for text in ("17.00", "Building 10", "Floor 1", "&lt;i&gt;S4&lt;/i&gt;", "1 Wi-Fi gap<"):
        assert text in page
    assert client.get(f"{url}figure.json?name=time-logfile01").json()["layout"]["shapes"][0]["x1"] == 9
    assert client.get(f"{url}figure.json?name=time-logfile07").status_code == 404


def test_a_report_keeps_the_landmarks_that_it_was_scored_on_until_a_rescoring(client):
    phase = make_phase(kind="validation")
    submission = submit(make_team(phase), phase, 2)
    Landmark.objects.filter(time=7).update(excluded="a slip")
    rows = list(
        csv.DictReader(
            io.StringIO(client.get(f"/submissions/{submission.pk}/report/errors.csv").getvalue().decode())
        )
    )
    assert [round(float(row["error"]), 3) for row in rows] == [2] * 10


def test_the_report_of_a_queued_submission_says_so(client):
    phase = make_phase(kind="validation")
    submission, _ = submitting.submit(make_team(phase), phase, [Upload("estimates.csv", estimates_csv())])
    assert "is being scored" in client.get(f"/submissions/{submission.pk}/report/").text
    assert statuses(client, submission) == {200, 404}


def test_a_report_is_drawn_on_the_published_maps(client):
    phase = make_phase(kind="validation", published=False)
    placing = Calibration("plan.png", 1, 10, SITE.y, SITE.x, 0, 5)
    add_floor_plan(phase.competition, None, placing, incoming("plan.png", png()))
    publish(phase.competition, None)
    team = make_team(phase)
    url = f"/submissions/{submit(team, phase).pk}/report/figure.json?name=map-logfile01"
    assert client.get(url).json()["layout"]["images"]


@pytest.mark.parametrize("kind", ["validation", "final"])
def test_where_downloads_need_approval_so_does_every_part_of_a_report(client, kind):
    phase = make_phase(kind=kind)
    team = make_team(phase)
    submission, board = submit(team, phase), f"/competitions/walks/{kind}/leaderboard/"
    if kind == "final":
        change_phase(phase, None, closes=timezone.now() - timedelta(seconds=1))
        release_truth(phase.competition, None)
    assert statuses(client, submission) == {200}
    change_competition(phase.competition, None, downloads_need_approval=True)
    member, waiting = signed_in(member_of(team)), make_user()
    create_team(phase.competition, waiting, "Waiting")
    assert statuses(member, submission) == statuses(signed_in(organizer_of(phase)), submission) == {200}
    assert "/report/" in member.get(board).text
    for outsider in (client, signed_in(waiting)):
        assert statuses(outsider, submission) == {403}
        assert "/report/" not in outsider.get(board).text
    set_team_status(team, None, Team.Status.DISQUALIFIED)
    assert statuses(member, submission) == {403}


def test_a_receipt_without_a_report_says_why(phase):
    submission = phase.submissions.first()
    receipt = signed_in(member_of(submission.team)).get(reverse("portal:receipt", args=[submission.pk]))
    assert "opens once the organizers publish that" in receipt.text

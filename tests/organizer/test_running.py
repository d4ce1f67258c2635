import io
import json
import subprocess
import sys
import zipfile
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from posiboard.competitions.models import Competition
from posiboard.competitions.services import setup, teams
from posiboard.submissions.results import shown_evaluations
from posiboard.submissions.tries import tries_of
from tests.support.desk import CONFIRMED, Desk, text_of
from tests.support.files import upload
from tests.support.site import make_phase, make_team, make_user, run_jobs, signed_in, submit
from tests.support.walks import estimates_csv


def rows(client, slug="walks"):
    return client.get(f"/api/v1/competitions/{slug}/phases/final/leaderboard/").json()["rows"]


def test_teams_are_approved_rejected_and_disqualified(desk):
    first, second = (teams.create_team(desk.competition, make_user(), name) for name in ("One", "Two"))
    desk.post("decide", second.pk, reject="yes")
    assert desk.last_act == "Marked the team Two as rejected."
    assert "Two" not in desk.read("teams", status="pending")
    desk.post("decide", first.pk, approve="yes")
    first.refresh_from_db()
    submit(first, desk.phase)
    assert [row["team"] for row in rows(desk.client)] == ["One"]

    disqualify = {"set-status": "yes", "status": "disqualified"}
    assert "Give a reason" in desk.post("team", first.pk, **disqualify)
    page = desk.post("team", first.pk, **disqualify, reason="Two entries.")
    assert desk.last_act == "Marked the team One as disqualified. Two entries."
    assert rows(desk.client) == []
    assert teams.invitation_link(first) in page


@pytest.mark.parametrize(
    ("preset", "logfile", "allowed"),
    [("ipin2016", "", {"": 4}), ("ipin2023", "logfile02", {"logfile01": 1, "logfile02": 2})],
)
def test_a_granted_try_is_the_teams_to_spend(db, preset, logfile, allowed):
    desk = Desk(make_phase(preset=preset))
    team = make_team(desk.phase)
    fields = {"grant-phase": "final", "grant-logfile": logfile, "grant-reason": "Our fault."}
    desk.post("team", team.pk, grant="yes", **fields)
    tries = tries_of(team, desk.phase, ["logfile01", "logfile02"])
    assert {name: each.allowed for name, each in tries.items()} == allowed
    assert desk.last_act.endswith("in final. Our fault.")


def test_every_submission_is_listed_with_its_score_and_its_file(desk):
    team, other = make_team(desk.phase), make_team(desk.phase, "B")
    near, far = submit(team, desk.phase, 3), submit(other, desk.phase, 7)
    page = desk.read("submissions", team=team.pk, status="nonsense")
    assert (str(near.pk) in page, str(far.pk) in page, ">3.00<" in page) == (True, False, True)
    assert f"/submissions/{far.pk}/report/" in desk.read("submission", far.pk)
    assert desk.client.get(f"/submissions/{far.pk}/file/").getvalue() == estimates_csv(7)


@pytest.mark.parametrize("route", ["checklist", "teams", "submissions", "results", "audit"])
def test_a_page_takes_no_more_queries_for_more_teams(desk, route, django_assert_num_queries):
    submit(make_team(desk.phase), desk.phase)
    with CaptureQueriesContext(connection) as few:
        desk.get(route)
    count = len(few)
    for name in "BCD":
        submit(make_team(desk.phase, name), desk.phase)
    with django_assert_num_queries(count):
        desk.get(route)


def test_a_corrected_landmark_reaches_the_board_when_it_is_rescored(desk):
    submission = submit(make_team(desk.phase), desk.phase, 1)
    landmark = desk.logfile().landmarks.first()
    fields = {"time": landmark.time, "latitude": landmark.y, "longitude": landmark.x, "building": 10}
    assert "required" in desk.post("landmark", landmark.pk, correct="yes", floor=2, **fields)
    assert "until you rescore" not in desk.read("checklist")

    desk.post("landmark", landmark.pk, correct="yes", floor=2, reason="Mistyped.", **fields)
    assert desk.last_act == "Corrected the landmark at 3 s of logfile01.txt: floor from 1 to 2. Mistyped."
    for route in ("checklist", "teams", "results"):
        assert "until you rescore" in desk.read(route)
    assert "until you rescore" in desk.read("logfile", landmark.logfile_id)
    assert "until you rescore" not in desk.read("rescore", "final")

    page = desk.post("rescore", "final")
    assert desk.last_act == "Rescored final, as revision 2."
    assert "0 of 1 submissions are done" in page
    assert "until you rescore" not in page
    assert shown_evaluations(desk.phase).get().mean == pytest.approx(1, abs=0.001)
    run_jobs()
    assert shown_evaluations(desk.phase).get().mean == pytest.approx(1 + 15 / 10, abs=0.001)
    assert "submissions are done" not in desk.read("results")
    assert all(mean in desk.read("submission", submission.pk) for mean in (">1.00<", ">2.50<"))


def test_a_landmark_is_excluded_with_a_reason_and_restored(desk):
    landmark = desk.logfile().landmarks.first()
    desk.post("landmark", landmark.pk, exclude="yes", **{"exclusion-reason": " "})
    assert not desk.logfile().landmarks.exclude(excluded="").exists()
    page = desk.post("landmark", landmark.pk, exclude="yes", **{"exclusion-reason": "In a lift."})
    assert desk.last_act == "Excluded the landmark at 3 s of logfile01.txt: In a lift."
    assert "<dt>Landmarks</dt><dd>4</dd>" in page
    assert "<dt>Landmarks</dt><dd>5</dd>" in desk.post("landmark", landmark.pk, restore="yes")


def test_a_reveal_needs_a_confirmation_and_a_clear_time(desk, client):
    submit(make_team(desk.phase), desk.phase)
    later = {"at_clock": "2090-01-01T00:00", "at_zone": "Anywhere on Earth"}
    assert "Tick the box" in desk.post("reveal", "final", when="now")
    assert "but gave a time" in desk.post("reveal", "final", when="now", **later, **CONFIRMED)
    assert "in the future" in desk.post("reveal", "final", when="later", **CONFIRMED)

    desk.post("reveal", "final", when="later", **later, **CONFIRMED)
    assert desk.last_act == "Set the reveal of final to 2090-01-01 12:00:00 UTC."
    desk.post("call-off-reveal", "final")
    assert (desk.last_act, desk.phase.reveals) == ("Called off the reveal of final.", None)
    assert rows(client) == []

    desk.post("reveal", "final", when="now", **CONFIRMED)
    assert desk.last_act == "Revealed the results of final."
    assert len(rows(client)) == 1
    assert "not sealed" in desk.post("call-off-reveal", "final")


def test_the_truth_is_released_on_confirmation_once_the_final_has_closed(desk, client):
    assert "until final has closed" in desk.post("release", **CONFIRMED)
    setup.change_phase(desk.phase, None, closes=timezone.now() - timedelta(seconds=1))
    assert "Tick the box" in desk.post("release")
    assert client.get("/files/walks/truth/GT_logfile01.csv").status_code == 404

    desk.post("release", **CONFIRMED)
    assert desk.last_act == "Released the ground truth."
    assert client.get("/files/walks/truth/GT_logfile01.csv").status_code == 200


def test_the_downloaded_truth_gives_the_sites_score_offline(desk, tmp_path):
    submit(make_team(desk.phase), desk.phase, 2.5, floor=2)
    zipfile.ZipFile(io.BytesIO(desk.get("truth").getvalue())).extractall(tmp_path / "unpacked")
    assert desk.last_act == "Downloaded the ground truth."
    (tmp_path / "A.csv").write_bytes(estimates_csv(2.5, floor=2))

    command = [sys.executable, "-m", "posiboard", "score", "A.csv", "--truth", "unpacked", "--json"]
    board = json.loads(subprocess.run(command, cwd=tmp_path, capture_output=True, check=True).stdout)
    assert board["rows"][0]["score"] == shown_evaluations(desk.phase).get().score == pytest.approx(17.5, 1e-4)


def test_an_export_is_imported_from_the_browser_with_the_same_board(desk):
    submit(make_team(desk.phase), desk.phase, 3)
    bundle = desk.export()
    assert desk.last_act == "Exported the competition."
    importer = signed_in(make_user(may_organize=True))

    def send(**more):
        return importer.post("/organize/new/from-bundle/", {"bundle": upload("b.zip", bundle), **more})

    assert "named walks already" in text_of(send())
    assert send(slug="copy").url == "/organize/copy/"
    run_jobs()
    assert Competition.objects.get(slug="copy").published is None
    assert [(row["team"], round(row["score"], 2)) for row in rows(importer, "copy")] == [("A", 3)]


def test_one_click_runs_a_baseline_and_the_page_follows_it(desk):
    page = desk.post("add-baseline", "final", method="random")
    assert desk.last_act == "Added the baseline random to final."
    assert ("Queued" in page, "every 2s" in page) == (True, True)
    desk.post("add-baseline", "final", method="knn")
    run_jobs()

    page = desk.read("results")
    assert f">{shown_evaluations(desk.phase).get().score:.2f} m<" in page
    assert desk.phase.baseline_runs.get(method="knn").detail in page
    assert ("Failed" in page, "every 2s" in page) == (True, False)
    assert "Baseline: random" not in desk.read("teams")
    assert "no baseline named" in desk.post("add-baseline", "final", method="other")
    desk.client.post(desk.url("remove-baseline", "final") + "?method=random", CONFIRMED)
    assert desk.last_act == "Removed the baseline random from final."


def test_a_team_is_told_by_mail_of_its_approval_and_then_of_announcements(desk, settings, mailoutbox):
    settings.SENDS_MAIL = True
    team = teams.create_team(desk.competition, make_user("one@example.org"), "One")
    teams.create_team(desk.competition, make_user(), "Still waiting")
    desk.post("decide", team.pk, approve="yes")
    desk.post("announcements", title="Maps are up", text="See the data page.")
    run_jobs()
    assert [(mail.to, mail.subject) for mail in mailoutbox] == [
        (["one@example.org"], "Made-up walks: One is approved"),
        (["one@example.org"], "Made-up walks: Maps are up"),
    ]


def test_under_ipin2023_a_submission_is_listed_with_the_score_that_the_board_gives_it(db, client):
    desk = Desk(make_phase(preset="ipin2023"))
    desk.logfile().landmarks.update(floor=3)
    submit(make_team(desk.phase), desk.phase, 2.5)
    [row] = client.get("/api/v1/competitions/walks/phases/final/leaderboard/").json()["rows"]
    [listed] = desk.get("submissions").context["page"]
    assert row["score"] == round(listed.score, 2) == 2.5

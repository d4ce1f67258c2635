"""Competitions in local metres, by sample and on site: from import through upload and worker to the board."""

import io

import pandas as pd
import pytest

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.datasets.models import Landmark
from posiboard.datasets.services import truth
from posiboard.leaderboard.views.reports import EXPORTS
from posiboard.submissions.models import Submission
from posiboard.submissions.services.rescoring import rescore
from posiboard_scoring.errors import InputError
from tests.support import onsite
from tests.support.desk import Desk, text_of
from tests.support.entering import api_of, parts, phase_url, post, upload_on_page
from tests.support.recordings import WAYPOINTS, trace
from tests.support.running import BUNDLE_TOML
from tests.support.site import make_team, make_user, member_of, run_jobs, signed_in

pytestmark = pytest.mark.django_db

XDR = (
    'coordinates = "local"\n{}[numbers]\npace = 0\nfloor_penalty = 0\nbuilding_penalty = 0\npercentile = 50\n'
)
ON_SITE = 'rules = "ipin-onsite"\n{}'


def phase_from(path, **options):
    with bundle_at(path) as files:
        return import_bundle(files, None, publish=True, organizers=[make_user()], **options).phases.get()


@pytest.fixture
def host(tmp_path):
    def imported(toml, evaluation):
        (tmp_path / "bundle/evaluation").mkdir(parents=True)
        (tmp_path / "bundle/competition.toml").write_text(toml.format(BUNDLE_TOML))
        for name, data in evaluation.items():
            (tmp_path / "bundle/evaluation" / name).write_bytes(data)
        return phase_from(tmp_path / "bundle")

    return imported


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def scores(client, phase):
    run_jobs()
    return {row["team"]: row["score"] for row in client.get(f"{phase_url(phase)}leaderboard/").json()["rows"]}


def hand_in(phase, team, files):
    return Desk(phase).post("submit", team=team.pk, phase=phase.slug, uploads=parts(files)["file"])


def test_the_xdr_challenge_gives_its_errors(host, client, reference_data):
    phase = host(XDR, files_in(reference_data / "xdr/truth"))
    team, files = make_team(phase), files_in(reference_data / "xdr/estimates")
    browser = signed_in(member_of(team))
    for page in ("team", "data"):
        assert "Times are Unix time in seconds." in browser.get(f"/competitions/walks/{page}/").text
    assert "can be scored" in upload_on_page(browser, phase, files).text
    assert post(api_of(team), phase, files).status_code == 202
    assert scores(client, phase) == {"A": 7.49}
    evaluation = Submission.objects.get().evaluations.get()
    assert (evaluation.score, evaluation.mean) == pytest.approx((7.486587, 9.757134), abs=1e-6)
    report = Desk(phase).client.get(f"/submissions/{evaluation.submission_id}/report/").text
    assert ("Score (median)" in report, "without penalties" in report) == (True, False)


def test_asked_times_stay_the_same_through_exclusions_and_corrections(host, client):
    phase = host('rules = "microsoft2021"\n{}', {"walk.txt": trace()})

    def template():
        return client.get("/files/walks/evaluation/template.csv").getvalue().decode()

    asked = template()
    assert (
        asked == "logfile,timestamp,x,y,floor\nlogfile01,0.012,,,\nlogfile01,2.646,,,\nlogfile01,4.653,,,\n"
    )
    first, second, _ = Landmark.objects.all()
    truth.exclude_landmark(first, None, "Doubtful")
    assert template() == asked
    rows = (f"{ms / 1000},{x + off},{y},3\n" for (ms, x, y), off in zip(WAYPOINTS, (9, 2, 4), strict=True))
    assert post(api_of(make_team(phase)), phase, "".join(rows).encode()).status_code == 202
    assert scores(client, phase) == {"A": 3}

    truth.exclude_landmark(first, None, "")
    truth.correct_landmark(second, None, "Measured again", x=second.x + 1.5)
    with pytest.raises(InputError, match="Only the positions can change"):
        truth.correct_landmark(second, None, "Pressed late", time=2.5)
    phase.refresh_from_db()
    rescore(phase, None)
    assert (scores(client, phase), template()) == ({"A": 4.5}, asked)


def test_a_real_run_gives_the_organizers_score(host, client, reference_data):
    phase = host(ON_SITE, {"groundTruth.txt": (reference_data / "onsite/groundTruth.txt").read_bytes()})
    assert "Submitted for A." in hand_in(phase, make_team(phase), files_in(reference_data / "onsite/run"))
    assert scores(client, phase) == {"A": 2.82}
    evaluation = Submission.objects.get().evaluations.get()
    assert (round(evaluation.score, 4), round(evaluation.mean, 4)) == (2.8214, 2.9065)


def test_the_board_ranks_the_best_of_three_runs_and_survives_an_export(host, client, tmp_path):
    phase = host(ON_SITE, {"groundTruth.txt": onsite.ground_truth()})
    first, second = make_team(phase), make_team(phase, "B")
    for off in (5, 2, 7):
        hand_in(phase, first, onsite.run([off] * 4, start=onsite.START + off * 10**6))
    assert "no tries left" in hand_in(phase, first, onsite.run())
    assert "not pressed are left out: lift" in hand_in(
        phase, second, onsite.run([3] * 4, ("hall", "A-3", "exit"))
    )
    assert scores(client, phase) == {"A": 2, "B": 3}

    with (tmp_path / "export.zip").open("wb") as target:
        export_bundle(phase.competition, target)
    copy = phase_from(tmp_path / "export.zip", slug="copy")
    hand_in(copy, copy.competition.teams.get(name="B"), onsite.run([1] * 4))
    assert scores(client, copy) == {"B": 1, "A": 2}


def test_on_site_a_team_checks_its_logs_but_cannot_hand_them_in(host):
    phase = host(ON_SITE, {"groundTruth.txt": onsite.ground_truth()})
    team = make_team(phase)
    assert post(api_of(team), phase, onsite.run(), "check").json()["estimates"] == {"logfile01": 4}
    page = text_of(upload_on_page(signed_in(member_of(team)), phase, onsite.run()))
    assert "Checked only" in page
    assert "the organizers collect each run's logs" in page
    assert post(api_of(team), phase, onsite.run()).status_code == 403
    assert not Submission.objects.exists()


def test_a_run_with_an_unpressed_label_has_every_report_and_comparison(host, client):
    phase = host(ON_SITE, {"groundTruth.txt": onsite.ground_truth()})
    hand_in(phase, make_team(phase), onsite.run())
    hand_in(phase, make_team(phase, "B"), onsite.run([5, 6, 7, 8], ("hall", "A-3", "exit")))
    run_jobs()
    browser, short = Desk(phase).client, Submission.objects.get(team__name="B")
    report, board = f"/submissions/{short.pk}/report/", "/competitions/walks/final/leaderboard"
    pages = [report + name for name in ("", "figure.json", *EXPORTS)]
    pages += [
        board + name for name in ("/", ".csv", ".tex", "/trouble.json", "/figures/cdf.json", "/compare/")
    ]
    assert {page: browser.get(page).status_code for page in pages} == dict.fromkeys(pages, 200)
    errors = pd.read_csv(io.BytesIO(browser.get(report + "errors.csv").getvalue()))
    assert errors.filter(like="error").iloc[:, 0].tolist() == pytest.approx([5, 7, 8], abs=0.02)


def test_nothing_public_tells_where_an_on_site_route_is(host):
    phase = host(ON_SITE, {"groundTruth.txt": onsite.ground_truth()})
    team = make_team(phase)
    browser, listing = signed_in(member_of(team)), "/api/v1/competitions/walks/"
    pages = [
        phase_url(phase),
        listing + "logfiles/",
        "/competitions/walks/data/",
        "/competitions/walks/team/",
    ]
    pages += [each["url"] for each in browser.get(listing + "files/").json()]
    replies = [browser.get(page) for page in pages]
    assert {reply.status_code for reply in replies} == {200}
    bodies = [reply.getvalue() for reply in replies]
    assert b"A-3" in bodies[-1]
    assert not any(b"49.46" in body or b"11.111" in body for body in bodies)

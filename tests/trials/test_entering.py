"""Who gets a trial, what it costs, and what it holds in place."""

import io
from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Team
from posiboard.competitions.services import disclosing, setup, teams
from posiboard.core.queue import sweep
from posiboard.core.refusals import ConflictError, NotAllowedError
from posiboard.datasets.selectors import open_roles
from posiboard.datasets.services.logfiles import remove_logfile
from posiboard.submissions.services.grants import grant_try
from posiboard.submissions.tries import phase_tries
from posiboard.trials.models import Trial
from posiboard.trials.services.organizing import reset_trial, set_initial_position, set_timing
from tests.support.entering import JSON, api_of, phase_url
from tests.support.site import make_phase, make_team, make_user, member_of, run_jobs, signed_in, submit
from tests.support.trials import Wire, trial_phase, validation_phase

pytestmark = [pytest.mark.django_db, pytest.mark.usefixtures("clock")]


def ask(team, phase, logfile="logfile01", **more):
    return api_of(team).post(f"{phase_url(phase)}trials/", {"logfile": logfile, **more}, JSON)


def left(team, phase):
    return {each["logfile"]: each["left"] for each in api_of(team).get(phase_url(phase)).json()["tries"]}


def board(phase):
    run_jobs()
    return [row["score"] for row in Client().get(f"{phase_url(phase)}leaderboard/").json()["rows"]]


def soon(seconds=5):
    return timezone.now() + timedelta(seconds=seconds)


def test_a_team_has_one_scoring_trial_for_each_logfile_spent_at_the_first_nextdata(clock):
    phase = trial_phase()
    team = make_team(phase)
    reply = ask(team, phase)
    trial = Wire(reply.json()["name"])
    assert (reply.status_code, len(trial.name), "no-store" in reply["Cache-Control"]) == (201, 32, True)
    for call in ("state", "reload", "nextdata?offline", "nextdata?horizon=x"):
        trial.get(call)
    assert left(team, phase) == {"logfile01": 1, "logfile02": 1}
    trial.get("nextdata")
    assert left(team, phase) == {"logfile01": 0, "logfile02": 1}
    assert (
        "logfile01: <strong>0</strong> of 1"
        in signed_in(member_of(team)).get("/competitions/walks/team/").text
    )
    assert ask(team, phase).json()["name"] == trial.name != ask(team, phase, "logfile02").json()["name"]
    clock.shift(60)
    trial.get("nextdata")
    assert (ask(team, phase).status_code, left(team, phase)["logfile01"]) == (409, 0)
    grant_try(team, phase, None, "", "logfile01")
    assert Wire(ask(team, phase).json()["name"]).get("nextdata").status_code == 200


def test_a_team_lists_its_own_trials_only():
    phase = validation_phase()
    team, other = make_team(phase), make_team(phase, "B")
    names = [ask(team, phase, **more).json()["name"] for more in ({}, {"offline": True}, {"offline": False})]
    ask(other, phase)
    Wire(names[1]).download_and_post()
    listed = api_of(team).get(f"{phase_url(phase)}trials/").json()
    assert names[0] == names[2]
    assert [(each["name"], each["offline"], each["status"], each["submission"]) for each in listed] == [
        (names[0], False, "not started", None),
        (names[1], True, "finished", str(team.submissions.get().pk)),
    ]
    assert Client().get(f"{phase_url(phase)}trials/").status_code == 401
    assert signed_in(make_user()).get(f"{phase_url(phase)}trials/").status_code == 403


@pytest.mark.parametrize(
    "fields",
    [
        {"preset": "ipin2023"},
        {"preset": "ipin2023", "takes": "online-trials", "opens": soon(9999)},
    ],
)
def test_these_phases_give_no_trial(fields):
    phase = make_phase(**fields)
    assert ask(make_team(phase), phase).status_code == 403


def test_a_wrong_request_names_its_cause():
    phase = trial_phase()
    team = make_team(phase)
    assert "logfile01, logfile02" in ask(team, phase, "survey").json()["errors"][0]
    assert ask(team, phase, offline=True).json() == {"errors": ["This phase takes online trials only."]}
    assert api_of(team).post(f"{phase_url(phase)}trials/", {}, JSON).status_code == 400
    with pytest.raises(NotAllowedError, match="not uploads"):
        submit(team, phase)


def test_a_team_that_has_lost_its_approval_cannot_start():
    phase = trial_phase()
    team = make_team(phase)
    trial = Wire.of(team, phase)
    teams.set_team_status(team, None, Team.Status.DISQUALIFIED)
    reply = trial.get("nextdata")
    assert (reply.status_code, "ACCE" in reply.text, ask(team, phase).status_code) == (403, False, 403)


def test_an_open_phase_rations_its_trials(clock):
    phase = trial_phase("offline-trials", kind="open")
    team = make_team(phase)
    for metres_off in (1, 2):
        Wire.of(team, phase).download_and_post(metres_off)
    assert "24 hours" in ask(team, phase).json()["errors"][0]
    clock.shift(timedelta(hours=24))
    assert ask(team, phase).status_code == 201


def test_testing_trials_have_a_rate(settings):
    phase, settings.UPLOADS_A_MINUTE = validation_phase(), 2
    trial = Wire.of(make_team(phase), phase)
    assert [trial.get("reload") and trial.get("nextdata").status_code for _ in range(3)] == [200, 200, 429]


def test_a_started_trial_binds_the_members():
    phase = trial_phase()
    team = make_team(phase)
    member = member_of(team)
    Wire.of(team, phase).get("nextdata")
    teams.leave_team(team, member)
    with pytest.raises(ConflictError, match="bound"):
        teams.create_team(phase.competition, member, "Fresh")


@pytest.mark.parametrize("alone", [True, False])
def test_someone_who_leaves_before_the_start_takes_no_working_name_along(alone):
    phase = trial_phase()
    team = make_team(phase)
    member, trial = member_of(team), Wire.of(team, phase)
    if not alone:
        teams.join_team(team, make_user())
    teams.leave_team(team, member)
    assert trial.get("nextdata").status_code == 404


def test_a_reset_voids_the_submission_gives_the_try_back_and_is_audited():
    phase = trial_phase("offline-trials")
    team = make_team(phase)
    trial = Wire.of(team, phase)
    trial.download_and_post(1)
    assert board(phase) == [1.0]
    reset_trial(Trial.objects.get(), None, "The network failed.")
    assert (board(phase), left(team, phase)["logfile01"]) == ([], 1)
    assert "The network failed." in phase.competition.audit_log.first().action
    assert trial.name not in "".join(phase.competition.audit_log.values_list("action", flat=True))
    assert (
        "have voided it" in signed_in(member_of(team)).get(f"/submissions/{team.submissions.get().pk}/").text
    )
    assert trial.get("reload").text.startswith("0.000,-2.000,")
    assert trial.lines("log")[-1].endswith("An organizer reset the trial.")
    trial.download_and_post(3)
    assert (board(phase), left(team, phase)["logfile01"]) == ([3.0], 0)


def test_a_reset_before_the_scoring_keeps_the_submission_off_the_board():
    phase = trial_phase("offline-trials")
    Wire.of(make_team(phase), phase).download_and_post()
    reset_trial(Trial.objects.get(), None, "")
    assert board(phase) == []
    with pytest.raises(ConflictError, match="not started"):
        reset_trial(Trial.objects.get(), None, "")


def test_a_team_cannot_read_ahead_in_a_second_trial():
    phase = trial_phase()
    other = setup.add_phase(
        phase.competition,
        None,
        slug="b",
        kind="final",
        results="live",
        opens=phase.opens,
        takes="offline-trials",
    )
    team = make_team(phase)
    Wire.of(team, phase).get("nextdata")
    assert Wire.of(team, other).get("nextdata?offline").status_code == 409


@pytest.mark.parametrize("takes", ["uploads", "offline-trials"])
def test_a_trial_that_runs_past_the_deadline_keeps_its_logfile_and_the_truth_hidden(clock, takes):
    phase = trial_phase(closes=soon())
    competition = phase.competition
    later = setup.add_phase(competition, None, slug="open", kind="open", opens=phase.opens, takes=takes)
    Wire.of(make_team(phase), phase).get("nextdata")
    clock.shift(10)
    assert later.is_open()
    assert "evaluation" not in open_roles(competition)
    if takes != "uploads":
        assert Wire.of(make_team(phase, "B"), later).get("nextdata?offline").status_code == 409
    with pytest.raises(ConflictError, match="still running"):
        disclosing.release_truth(competition, None)
    clock.shift(60)
    sweep()
    disclosing.release_truth(competition, None)
    assert ("evaluation" in open_roles(competition)) == (takes == "uploads")


def test_a_started_trial_keeps_its_phase_logfile_and_rules_in_place():
    phase = trial_phase()
    Wire.of(make_team(phase), phase).get("nextdata")
    for act in (
        lambda: setup.change_phase(phase, None, takes="uploads"),
        lambda: setup.change_phase(phase, None, kind="open"),
        lambda: setup.remove_phase(phase, None),
        lambda: remove_logfile(phase.competition.logfiles.get(name="logfile01"), None),
        lambda: setup.change_competition(phase.competition, None, preset="ipin2016"),
    ):
        with pytest.raises(ConflictError, match="begun trials"):
            act()


def test_a_trial_that_has_not_started_holds_nothing_in_place():
    phase = trial_phase("offline-trials")
    team = make_team(phase)
    first, second = Wire.of(team, phase), Wire.of(team, phase, "logfile02")
    remove_logfile(phase.competition.logfiles.get(name="logfile02"), None)
    setup.change_phase(phase, None, takes="online-trials")
    assert [trial.get("nextdata?offline").status_code for trial in (first, second)] == [404, 404]
    setup.remove_phase(phase, None)
    assert not Trial.objects.exists()


def test_terms_and_spent_trials_survive_export_and_import(clock, tmp_path):
    phase = trial_phase("offline-trials")
    team = make_team(phase)
    set_timing(phase.competition, None, offline_slack=120)
    set_initial_position(
        phase.competition.logfiles.get(name="logfile02"), None, longitude=7, latitude=45, floor=2
    )
    finished, running = Wire.of(team, phase), Wire.of(team, phase, "logfile02")
    finished.download_and_post(1)
    reset_trial(Trial.objects.get(name=finished.name), None, "")
    finished.download_and_post(2)
    running.get("nextdata?offline")
    run_jobs()
    export_bundle(phase.competition, archive := io.BytesIO())
    (tmp_path / "export.zip").write_bytes(archive.getvalue())
    with bundle_at(tmp_path / "export.zip") as files:
        copy = import_bundle(files, None, publish=True, slug="copy")

    its_phase, its_team = copy.phases.get(), copy.teams.get()
    assert board(its_phase) == [2.0]
    assert [each.left for each in phase_tries(its_team, its_phase).values()] == [0, 0]
    assert (copy.trial_timing.offline_slack, str(copy.logfiles.get(name="logfile02").initial_position)) == (
        120,
        "7;45;2",
    )
    for old, new in zip((finished, running), its_team.trials.all(), strict=True):
        assert new.name != old.name
        assert all(
            Wire(new.name).get(each).text == old.get(each).text for each in ("log", "estimates", "state")
        )
    clock.shift(200)
    sweep()
    assert sorted(its_team.submissions.values_list("voided", flat=True)) == [False, False, True]


def test_a_form_that_leaves_out_the_kind_gets_the_phases_own():
    phase = trial_phase("offline-trials")
    reply = api_of(make_team(phase)).post(f"{phase_url(phase)}trials/", {"logfile": "logfile01"})
    assert (reply.status_code, reply.json()["offline"]) == (201, True)

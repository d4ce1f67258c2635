import pytest
from django.db import IntegrityError

from posiboard.competitions.models import Membership, Team
from posiboard.competitions.services import teams
from posiboard.core.refusals import NotAllowedError
from posiboard.core.replies import link_to
from posiboard.submissions.services import submitting
from posiboard_scoring.submission.reading import Upload
from tests.support.entering import JSON, api_of, phase_url, post
from tests.support.site import (
    make_phase,
    make_team,
    make_user,
    member_of,
    organizer_of,
    run_jobs,
    signed_in,
    submit,
)
from tests.support.walks import estimates_csv

pytestmark = pytest.mark.django_db
TEAM = "/api/v1/competitions/walks/team/"


@pytest.fixture
def phase():
    return make_phase()


def create(api, name="New", accept_terms=True):
    return api.post(TEAM, {"name": name, "accept_terms": accept_terms}, JSON)


def join(api, team):
    return api.post(f"{TEAM}join/", {"invitation": teams.invitation_link(team)}, JSON)


def test_a_new_team_accepts_the_terms_and_awaits_approval(phase):
    api = signed_in(make_user("ana@example.org"))
    assert create(api, accept_terms=False).status_code == 400
    team = create(api, "  Dead   reckoners ").json()
    assert (team["name"], team["status"], team["members"]) == (
        "Dead reckoners",
        "pending",
        ["ana@example.org"],
    )


@pytest.mark.parametrize("name", ["a", "Best XY", " ", "x" * 61, "bell\a", "nul\0"])
def test_a_name_that_is_taken_or_unfit_is_refused(phase, name):
    make_team(phase, "A")
    assert create(signed_in(make_user()), name).status_code == 400


def test_an_organizer_can_neither_create_nor_join_a_team(phase):
    organizer = signed_in(organizer_of(phase))
    assert (create(organizer).status_code, join(organizer, make_team(phase)).status_code) == (403, 403)


def test_a_person_has_one_team_which_the_database_ensures(phase):
    first, second = make_team(phase, "A"), make_team(phase, "B")
    assert (create(api_of(first)).status_code, join(api_of(first), second).status_code) == (409, 409)
    with pytest.raises(IntegrityError):
        Membership.objects.create(team=second, user=member_of(first), competition=phase.competition)


def test_a_replaced_invitation_no_longer_admits(phase):
    team, newcomer = make_team(phase), signed_in(make_user())
    api_of(team).post(f"{TEAM}invitation/renew/")
    assert join(newcomer, team).status_code == 404
    team.refresh_from_db()
    assert len(join(newcomer, team).json()["members"]) == 2


def test_a_team_that_did_nothing_goes_with_its_last_member(phase):
    api = api_of(make_team(phase, "A"))
    assert api.post(f"{TEAM}leave/").status_code == 204
    assert create(api, "A").status_code == 201


def test_a_validation_submission_binds_nobody_and_outlives_its_members():
    phase = make_phase(kind="validation")
    team = make_team(phase)
    api = api_of(team)
    submit(team, phase)
    api.post(f"{TEAM}leave/")
    assert create(api).status_code == 201
    assert team.submissions.count() == 1


@pytest.mark.parametrize("joins_late", [False, True])
def test_leaving_a_team_that_has_spent_a_try_gives_no_fresh_tries(phase, joins_late):
    team, other, api = make_team(phase, "A"), make_team(phase, "B"), signed_in(make_user())
    steps = [lambda: join(api, team), lambda: submit(team, phase)]
    for step in reversed(steps) if joins_late else steps:
        step()
    for _ in range(2):
        assert api.post(f"{TEAM}leave/").status_code == 204
        assert (create(api).status_code, join(api, other).status_code) == (409, 409)
        assert post(api, phase, estimates_csv(5)).status_code == 403
        assert join(api, team).status_code == 200


def test_leaving_while_an_upload_is_on_its_way_spends_no_try(phase):
    team, person = make_team(phase), make_user()
    teams.join_team(team, person)
    teams.leave_team(team, person)
    with pytest.raises(NotAllowedError, match="left this team"):
        submitting.submit(team, phase, [Upload("run.csv", estimates_csv())], by=person)


def test_leaving_does_not_shake_off_a_disqualification(phase):
    team = make_team(phase)
    api = api_of(team)
    teams.set_team_status(team, None, Team.Status.DISQUALIFIED)
    api.post(f"{TEAM}leave/")
    assert create(api).status_code == 409


def test_a_team_submits_once_it_has_accepted_the_terms(phase):
    api = api_of(make_team(phase))
    Team.objects.update(terms_accepted=None)
    assert post(api, phase, estimates_csv()).status_code == 403
    api.post(f"{TEAM}terms/", {"accept_terms": True}, JSON)
    assert post(api, phase, estimates_csv()).status_code == 202


def test_the_method_reaches_the_board_and_nothing_else_can_be_changed(phase, client):
    team = make_team(phase)
    submit(team, phase)
    board = "/competitions/walks/final/leaderboard/"
    assert "Wall follower" not in client.get(board).text
    api = api_of(team)
    changed = api.patch(TEAM, {"method": "Wall follower", "name": "B", "status": "baseline"}, JSON).json()
    assert (changed["name"], changed["status"]) == ("A", "approved")
    assert "Wall follower" in api.get(board).text
    assert api.patch(TEAM, {"paper": "javascript:alert(1)"}, JSON).status_code == 400


def test_an_invitation_by_mail_holds_the_link_and_is_rationed(phase, settings, mailoutbox):
    team = make_team(phase)
    api = api_of(team)

    def invite():
        return api.post(f"{TEAM}invitation/mail/", {"email": "bo@example.org"}, JSON).status_code

    assert invite() == 409
    settings.SENDS_MAIL = True
    assert [invite() for _ in range(6)] == [204] * 5 + [429]
    run_jobs()
    assert mailoutbox[0].to == ["bo@example.org"]
    assert teams.invitation_link(team) in mailoutbox[0].body
    assert signed_in(make_user("bo@example.org")).get(TEAM).status_code == 403


def test_the_members_get_a_mail_without_a_score_when_it_is_scored(phase, settings, mailoutbox):
    team = make_team(phase)
    settings.SENDS_MAIL = True
    submit(team, phase, 7.77)
    (mail,) = mailoutbox
    assert (mail.to, mail.subject) == (team.addresses, "Made-up walks: your submission is scored")
    assert link_to("portal:dashboard", "walks") in mail.body
    assert "7.77" not in mail.body
    assert api_of(team).get(phase_url(phase)).json()["tries"][0]["used"] == 1


def test_names_that_differ_only_in_case_are_one_name_in_any_alphabet(phase):
    make_team(phase, "Équipe")
    reply = create(signed_in(make_user()), "équipe")
    assert (reply.status_code, reply.json()) == (400, {"errors": ["Another team has this name."]})

import zipfile

from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.models import Acceptance, Team, TermsVersion
from posiboard.competitions.services import setup, teams
from posiboard.competitions.services.terms_record import start_record
from tests.support.entering import JSON, api_of, post
from tests.support.forms import form_with
from tests.support.site import make_team, make_user, member_of, run_jobs, signed_in
from tests.support.walks import estimates_csv

TEAM = "/api/v1/competitions/walks/team/"
PAGE = "/competitions/walks/team/"


def set_terms(desk, text):
    setup.change_competition(desk.competition, desk.user, terms=text)


def record(competition):
    accepted = Acceptance.objects.filter(team__competition=competition)
    return list(accepted.values_list("team__name", "actor", "version__number", "version__text"))


def test_changed_terms_are_accepted_again_and_the_record_keeps_both_texts(desk, settings, mailoutbox):
    set_terms(desk, "A draft.")
    set_terms(desk, "Be fair.")
    team = make_team(desk.phase, member=make_user("ann@example.org"))
    settings.SENDS_MAIL = True
    set_terms(desk, "Be very fair.")
    run_jobs()
    assert [(each.to, "terms have changed" in each.subject) for each in mailoutbox] == [
        (["ann@example.org"], True)
    ]
    api = api_of(team)
    refusal = post(api, desk.phase, estimates_csv())
    assert (refusal.status_code, "accept the terms" in refusal.text) == (403, True)
    for _ in range(2):
        assert api.post(f"{TEAM}terms/", {"accept_terms": True}, JSON).json()["terms_accepted"]
    assert post(api, desk.phase, estimates_csv()).status_code < 300
    assert record(desk.competition) == [
        ("A", "ann@example.org", 1, "Be fair."),
        ("A", "ann@example.org", 2, "Be very fair."),
    ]


def test_terms_that_are_put_back_or_taken_away_need_no_new_acceptance(desk):
    set_terms(desk, "Be fair.")
    accepted = make_team(desk.phase).terms_accepted
    set_terms(desk, "A slip.")
    set_terms(desk, "Be fair.")
    assert Team.objects.get().terms_accepted == accepted
    set_terms(desk, "A slip.")
    set_terms(desk, "")
    assert Team.objects.get().terms_accepted


def test_the_first_terms_are_accepted_by_teams_that_came_before_them(desk):
    make_team(desk.phase)
    set_terms(desk, "Be fair.")
    assert (Team.objects.get().terms_accepted, record(desk.competition)) == (None, [])


def test_nobody_accepts_a_text_that_they_were_not_shown(desk):
    team = make_team(desk.phase)
    set_terms(desk, "Be fair.")
    member, newcomer = signed_in(member_of(team)), signed_in(make_user())
    join = f"/join/{team.invitation}/"
    old_tabs = [
        (member, form_with(member.get(PAGE), "terms/")),
        (newcomer, form_with(newcomer.get(PAGE), "create/")),
        (newcomer, form_with(newcomer.get(join), join)),
    ]
    digest = member.get("/api/v1/competitions/walks/").json()["terms_digest"]
    set_terms(desk, "Pay a fee.")
    for browser, form in old_tabs:
        assert (
            "changed since you read them" in form.send(browser, follow=True, name="B", accept_terms="on").text
        )
    assert (
        member.post(f"{TEAM}terms/", {"accept_terms": True, "terms_digest": digest}, JSON).status_code == 409
    )
    assert (record(desk.competition), desk.competition.memberships.count()) == ([], 1)


def test_joining_is_recorded_only_where_the_person_accepted(desk):
    set_terms(desk, "Be fair.")
    team = make_team(desk.phase, member=make_user("a@example.org"))
    signed_in(make_user("b@example.org")).post(f"/join/{team.invitation}/")
    for address, said in (("c@example.org", {"accept_terms": True}), ("d@example.org", {})):
        signed_in(make_user(address)).post(f"{TEAM}join/", {"invitation": team.invitation, **said}, JSON)
    assert len(teams.people_in(team)) == 4
    assert [actor[0] for _, actor, *_ in record(desk.competition)] == [*"abc"]


def test_a_bare_time_of_acceptance_names_the_text_only_if_that_has_not_changed_since(desk):
    set_terms(desk, "Old.")
    make_team(desk.phase, "Early")
    setup.change_competition(desk.competition, None, description="New.", terms="New.", licence="CC0")
    make_team(desk.phase, "Late")
    setup.change_competition(desk.competition, None, title="Terms")
    Team.objects.filter(name="Early").update(terms_accepted=Team.objects.get(name="Early").created)
    TermsVersion.objects.all().delete()
    start_record(desk.competition)
    assert record(desk.competition) == [("Early", "", None, None), ("Late", "", 1, "New.")]
    assert not Team.objects.filter(terms_accepted=None).exists()
    assert "An earlier one, not kept" in desk.read("accepted-terms")


def test_the_record_survives_an_export_and_terms_edited_in_it_are_accepted_again(desk, tmp_path):
    set_terms(desk, "Be fair.")
    make_team(desk.phase)
    (tmp_path / "export.zip").write_bytes(desk.export())
    zipfile.ZipFile(tmp_path / "export.zip").extractall(folder := tmp_path / "bundle")
    settings = folder / "competition.toml"
    for slug, text, has_accepted in (("same", "Be fair.", True), ("edited", "Pay a fee.", False)):
        settings.write_text(settings.read_text().replace("Be fair.", text))
        with bundle_at(folder) as files:
            copy = import_bundle(files, None, slug=slug)
        assert record(copy) == record(desk.competition)
        assert bool(copy.teams.get().terms_accepted) == has_accepted

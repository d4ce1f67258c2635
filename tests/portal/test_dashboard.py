from datetime import timedelta

import pytest
import time_machine
from django.core.files.storage import default_storage
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from posiboard.competitions.models import Team
from posiboard.competitions.services import setup, teams
from posiboard.portal.models import Draft
from posiboard.portal.services import drop_old_drafts
from posiboard.submissions.models import Submission
from tests.support.entering import confirm_url, upload_on_page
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
DASHBOARD = "/competitions/walks/team/"


def enter(**options):
    phase = make_phase(**options)
    team = make_team(phase)
    return phase, team, signed_in(member_of(team))


def test_someone_without_a_team_is_told_what_to_do(client):
    phase = make_phase()
    assert "Create an account" in client.get(DASHBOARD).text
    assert "Create the team" in signed_in(make_user()).get(DASHBOARD).text
    assert "cannot enter" in signed_in(organizer_of(phase)).get(DASHBOARD).text


def test_a_team_is_created_only_with_the_terms_accepted():
    setup.change_competition(make_phase().competition, None, terms="No **peeking**.")
    browser = signed_in(make_user())
    assert "<strong>peeking</strong>" in browser.post(f"{DASHBOARD}create/", {"name": "A"}).text
    assert not Team.objects.exists()
    page = browser.post(f"{DASHBOARD}create/", {"name": "A", "accept_terms": "on"}, follow=True).text
    assert "awaiting approval" in page
    assert "Check only" in page
    assert "Check and submit" not in page


def test_opening_an_invitation_joins_nobody_until_they_agree(client):
    _, team, _ = enter()
    link, newcomer = f"/join/{team.invitation}/", signed_in(make_user())
    assert f"/accounts/signup/?next={link}" in client.get(link).text
    assert client.post(link)["Location"].startswith("/accounts/login/")
    newcomer.get(link)
    assert len(team.addresses) == 1
    newcomer.post(link)
    assert len(team.addresses) == 2
    newcomer.post(f"{DASHBOARD}renew/")
    assert client.get(link).status_code == 404


def test_the_last_to_leave_can_return_but_others_need_an_invitation():
    phase, team, founder = enter()
    teams.join_team(team, mate := make_user())
    submit(team, phase)
    assert "stay bound" in founder.post(f"{DASHBOARD}leave/", follow=True).text
    assert founder.post(f"{DASHBOARD}rejoin/").status_code == 403
    teams.leave_team(team, mate)
    assert "Your submissions" in founder.post(f"{DASHBOARD}rejoin/", follow=True).text


def test_the_method_is_saved_and_stays_text():
    _, team, browser = enter()
    fields = {"method": "<b>kNN</b>", "description": "Seven neighbours.", "paper": "doi.org/10.1/x"}
    assert "<b>kNN" not in browser.post(f"{DASHBOARD}details/", fields, follow=True).text
    team.refresh_from_db()
    assert (team.method, team.paper) == ("<b>kNN</b>", "https://doi.org/10.1/x")


def test_a_check_draws_the_track_and_keeps_nothing():
    phase, _, browser = enter()
    page = upload_on_page(browser, phase, estimates_csv(), check_only="")
    assert {trace.get("name") for trace in page.context["figure"]["data"]} >= {"logfile01", "logfile02"}
    assert (confirm_url(page), Draft.objects.count(), Submission.objects.count()) == (None, 0, 0)


def test_warnings_come_before_the_try_and_confirming_twice_spends_one():
    phase, _, browser = enter()
    page = upload_on_page(browser, phase, estimates_csv(floor=7))
    assert "look at this first" in page.text
    assert not Submission.objects.exists()
    receipts = [browser.post(confirm_url(page), follow=True) for _ in range(2)]
    submission = Submission.objects.get()
    assert all(submission.sha256 in receipt.text for receipt in receipts)
    assert page.context["sha256"] == submission.sha256
    assert confirm_url(upload_on_page(browser, phase, estimates_csv(floor=7))) is None


def test_several_files_are_confirmed_as_one():
    phase, _, browser = enter()
    files = {f"logfile0{walk}.csv": estimates_csv(walks=[walk]) for walk in (1, 2)}
    browser.post(confirm_url(upload_on_page(browser, phase, files)))
    assert Submission.objects.get().logfiles == ["logfile01", "logfile02"]


def test_a_refusal_lists_its_causes_above_the_form():
    phase, _, browser = enter()
    page = upload_on_page(browser, phase, {"<i>run.csv": estimates_csv(walks=[1])})
    assert page.status_code == 400
    assert "logfile02" in page.context["causes"][0]
    assert "Check and submit" in page.text


def test_the_confirmation_and_not_the_upload_must_meet_the_deadline():
    phase, _, browser = enter(closes=timezone.now() + timedelta(hours=1))
    url = confirm_url(upload_on_page(browser, phase, estimates_csv()))
    with time_machine.travel(phase.closes + timedelta(seconds=1), tick=False):
        assert browser.post(url).status_code == 403
    with time_machine.travel(phase.closes - timedelta(seconds=1), tick=False):
        assert browser.post(url).status_code == 302


def test_nobody_confirms_the_file_of_another():
    phase, _, browser = enter()
    url = confirm_url(upload_on_page(browser, phase, estimates_csv()))
    assert signed_in(member_of(make_team(phase, "B"))).post(url).status_code == 409
    assert not Submission.objects.exists()


def test_files_checked_in_two_tabs_can_both_be_confirmed():
    phase, _, browser = enter()
    urls = [confirm_url(upload_on_page(browser, phase, estimates_csv(metres))) for metres in (1, 2)]
    assert [confirm_url(browser.get(url)) for url in urls] == urls
    assert [browser.post(url).status_code for url in urls] == [302, 302]
    assert Submission.objects.count() == 2


def test_a_waiting_file_goes_past_the_limit_or_when_a_day_old(
    django_capture_on_commit_callbacks, monkeypatch
):
    monkeypatch.setattr("posiboard.portal.services.MOST_DRAFTS", 1)
    phase, _, browser = enter()
    keys = []
    with django_capture_on_commit_callbacks(execute=True):
        for metres in (1, 2):
            upload_on_page(browser, phase, estimates_csv(metres))
            drop_old_drafts()
            keys.append(Draft.objects.get().file_key)
        with time_machine.travel(timezone.now() + timedelta(hours=25)):
            drop_old_drafts()
    assert not any(map(default_storage.exists, keys))


def test_the_pages_refresh_themselves_only_until_it_is_scored():
    phase, _, browser = enter()
    receipt = browser.post(confirm_url(upload_on_page(browser, phase, estimates_csv())))["Location"]
    assert all("hx-trigger" in browser.get(url).text for url in (DASHBOARD, receipt))
    run_jobs()
    assert not any("hx-trigger" in browser.get(url).text for url in (DASHBOARD, receipt))


@pytest.mark.parametrize(
    ("options", "shown", "hidden"),
    [
        ({"results": "sealed"}, [], ["7.2", "7.3", "Counted", "/report/"]),
        ({"kind": "open"}, ["7.3", "Counted"], ["7.26", "Floor hit", "/report/"]),
        ({}, ["7.26", "Counted"], ["7.262", "/report/"]),
        ({"kind": "validation"}, ["7.26", "Counted", "/report/"], []),
    ],
)
def test_results_are_shown_as_far_as_the_phase_allows(options, shown, hidden):
    phase, team, browser = enter(**options)
    with time_machine.travel(timezone.now().replace(microsecond=0) + timedelta(seconds=1), tick=False):
        submission = submit(team, phase, 7.2621)
    for url in (DASHBOARD, f"/submissions/{submission.pk}/"):
        page = browser.get(url).text
        assert [text for text in shown + hidden if text in page] == shown


@pytest.mark.parametrize(
    ("options", "trials", "uploads"),
    [
        ({"takes": "online-trials", "preset": "ipin2023"}, True, False),
        ({"kind": "validation", "preset": "ipin2023"}, True, True),
        ({"kind": "validation"}, True, True),
        ({"preset": "ipin2023"}, False, True),
    ],
)
def test_the_dashboard_leads_to_trials_where_there_are_any(options, trials, uploads):
    phase, _, browser = enter(**options)
    page = browser.get(DASHBOARD).text
    assert (f"/walks/{phase.slug}/trials/" in page, 'type="file"' in page) == (trials, uploads)


def test_a_team_with_a_try_for_one_logfile_can_still_submit():
    phase, team, browser = enter(preset="ipin2023")
    submit(team, phase, walks=[1])
    assert "Check and submit" in browser.get(DASHBOARD).text
    submit(team, phase, walks=[2])
    assert "Check and submit" not in browser.get(DASHBOARD).text


def test_a_long_history_is_paged_and_takes_no_more_queries():
    phase, team, browser = enter(kind="validation")

    def queries():
        with CaptureQueriesContext(connection) as made:
            browser.get(DASHBOARD)
        return len(made)

    submit(team, phase, 0)
    few = queries()
    for metres in range(1, 22):
        submit(team, phase, metres)
    assert queries() == few
    assert [each.counted for each in browser.get(f"{DASHBOARD}?page=2").context["history"]] == [False, True]

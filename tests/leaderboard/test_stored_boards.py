from datetime import timedelta

import pytest
import time_machine
from django.contrib.sessions.models import Session
from django.test import Client
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.accounts.services import issue_token, revoke_all_tokens
from posiboard.competitions.models import Team
from posiboard.competitions.services import setup
from tests.support.boards import API, PAGE, api_teams, page_teams
from tests.support.site import (
    make_phase,
    make_team,
    make_user,
    member_of,
    organizer_of,
    signed_in,
    submit,
    with_token,
)


@pytest.mark.parametrize("url", [PAGE, API])
def test_a_stored_reply_takes_one_query_and_keeps_its_headers(client, phase, django_assert_num_queries, url):
    first = client.get(url)
    with django_assert_num_queries(1):
        again = client.get(url)
    assert (again.content, dict(again.headers)) == (first.content, dict(first.headers))
    assert {"Content-Security-Policy", "X-Content-Type-Options", "X-Frame-Options"} <= set(again.headers)


def test_an_etag_saves_the_body_until_the_board_changes(client, phase):
    known = {"If-None-Match": client.get(API)["ETag"]}
    assert [each.get(API, headers=known).status_code for each in (client, Client())] == [304, 304]
    submit(make_team(phase, "C"), phase, 0.5)
    assert client.get(API, headers=known).json()["rows"][0]["team"] == "C"


def test_a_stored_reply_is_not_given_for_another_host(client, phase):
    client.get(API)
    assert client.get(API, headers={"Host": "elsewhere.example"}).status_code == 400


def test_an_organizers_board_is_never_stored_for_the_public(client, db):
    phase = make_phase(results="sealed")
    submit(make_team(phase), phase)
    assert api_teams(client) == []
    client.force_login(organizer_of(phase))
    assert api_teams(client) == page_teams(client) == ["A"]
    client.logout()
    assert api_teams(client) == page_teams(client) == []


def test_results_appear_at_the_time_of_the_reveal_with_no_write(client, db):
    reveal = timezone.now() + timedelta(hours=1)
    phase = make_phase(results="sealed", reveals=reveal)
    submit(make_team(phase), phase)
    assert api_teams(client) == page_teams(client) == []
    with time_machine.travel(reveal, tick=False):
        assert api_teams(client) == page_teams(client) == ["A"]


def test_queries_do_not_grow_with_the_teams(phase, django_assert_max_num_queries):
    organizer = signed_in(organizer_of(phase))
    with django_assert_max_num_queries(25) as few:
        organizer.get(PAGE)
    for number in range(4):
        submit(make_team(phase, f"Team {number}"), phase)
    with django_assert_max_num_queries(len(few)):
        assert len(page_teams(organizer)) == 6


@pytest.fixture
def token(phase):
    return issue_token(member_of(Team.objects.get(name="A")), "laptop")


def test_tokens_share_a_stored_reply_until_they_are_revoked(phase, token, django_assert_num_queries):
    other = member_of(Team.objects.get(name="B"))
    client, other_token = with_token(token), {"Authorization": f"Token {issue_token(other, 'laptop')}"}
    first = client.get(API)
    with django_assert_num_queries(1):
        assert client.get(API, headers=other_token).content == first.content
    revoke_all_tokens(other)
    assert client.get(API, headers=other_token).status_code == 401
    User.objects.update(is_active=False)
    assert client.get(API).status_code == 401


def test_a_token_gets_the_organizers_board_only_while_its_owner_organizes(phase, token):
    organizer = organizer_of(phase)
    client = with_token(issue_token(organizer, "laptop"))
    assert client.get(API).json()["ceiling"] is None
    assert client.get(API, headers={"Authorization": f"Token {token}"}).json()["ceiling"] == 200
    phase.competition.organizers.remove(organizer)
    assert client.get(API).json()["ceiling"] == 200


@pytest.mark.parametrize("change", ["sign out", "expiry", "password", "inactive", "no longer organizer"])
def test_a_signed_in_page_takes_one_query_until_its_reader_changes(phase, django_assert_num_queries, change):
    organizer = organizer_of(phase)
    client = signed_in(organizer)
    pages = [client.get(PAGE).text for _ in range(2)]
    with django_assert_num_queries(1):
        assert client.get(PAGE).text == pages[1]
    assert "As an organizer" in pages[1]
    {
        "sign out": lambda: Session.objects.all().delete(),
        "expiry": lambda: Session.objects.update(expire_date=timezone.now()),
        "password": lambda: User.objects.update(password="!"),
        "inactive": lambda: User.objects.update(is_active=False),
        "no longer organizer": lambda: phase.competition.organizers.remove(organizer),
    }[change]()
    assert "As an organizer" not in client.get(PAGE).text


def test_a_signed_in_page_is_not_given_to_another_session(phase):
    client = signed_in(make_user())
    other = signed_in(make_user())
    for _ in range(2):
        client.get(PAGE)
    other.cookies["csrftoken"] = client.cookies["csrftoken"].value
    other.handler = client.handler
    assert other.get(PAGE).text != client.get(PAGE).text


@pytest.mark.parametrize("url", [PAGE, API])
def test_a_stored_reply_does_not_stay_with_a_name_that_its_board_has_lost(client, db, url):
    phase = make_phase(results="live")
    first = client.get(url).content
    assert client.get(url).content == first
    setup.change_phase(phase, None, slug="earlier")
    assert client.get(url).status_code == 404
    later = setup.add_phase(
        phase.competition, None, slug="final", kind="final", results="live", opens=phase.opens
    )
    assert b"Newcomer" not in client.get(url).content
    submit(make_team(later, "Newcomer"), later, 3)
    assert b"Newcomer" in client.get(url).content

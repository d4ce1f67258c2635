import io
import re
import time
from urllib.parse import parse_qs, urlsplit

import pytest
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from allauth.socialaccount.providers.oauth2.client import OAuth2Client
from django.core.management import CommandError, call_command
from django.test import Client

from posiboard.accounts.models import Token, User
from tests.support.site import PASSWORD, make_user, run_jobs, signed_in, with_token

pytestmark = pytest.mark.django_db
ADDRESS = "ana@example.org"
NEW_PASSWORD = "another-long-walk"


@pytest.fixture
def mail(settings, mailoutbox):
    """The link in the last mail."""
    settings.SENDS_MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"

    def last_link():
        run_jobs()
        return re.search(r"http://\S+/accounts/\S+", mailoutbox[-1].body)[0]

    return last_link


def sign_up(client, email=ADDRESS, password=PASSWORD):
    return client.post("/accounts/signup/", {"email": email, "name": "Ana", "password1": password})


def sign_in(client, password=PASSWORD, email=ADDRESS):
    return client.post("/accounts/login/", {"login": email, "password": password})


def is_signed_in(client):
    return client.get("/accounts/").status_code == 200


def reset_by(link):
    """Whether the link let a new password be set."""
    client = Client()
    form = client.get(link, follow=True).request["PATH_INFO"]
    return client.post(form, {"password1": NEW_PASSWORD, "password2": NEW_PASSWORD}).status_code == 302


def test_without_a_mail_server_signing_up_is_enough_and_gives_no_rights(client):
    sign_up(client, "Ana@Example.org")
    assert is_signed_in(client)
    person = User.objects.get()
    assert (person.email, person.name, person.may_organize, person.is_superuser) == (
        ADDRESS,
        "Ana",
        False,
        False,
    )


def test_an_address_has_one_account_and_a_password_must_be_fit(client):
    make_user(ADDRESS)
    assert "already registered" in sign_up(client, ADDRESS.upper()).text
    assert "too common" in sign_up(client, "bo@example.org", "password").text
    assert User.objects.count() == 1


def test_with_a_mail_server_the_address_must_be_confirmed(client, mail):
    sign_up(client)
    assert not is_signed_in(client)
    client.post(mail())
    assert is_signed_in(client)


def test_confirming_the_address_leads_back_to_where_one_was_going(client, mail):
    client.post("/accounts/signup/", {"email": ADDRESS, "password1": PASSWORD, "next": "/join/abc/"})
    assert client.post(mail())["Location"] == "/join/abc/"


def test_a_forgotten_password_is_reset_by_mail(client, mail):
    make_user(ADDRESS)
    client.post("/accounts/password/reset/", {"email": ADDRESS})
    assert reset_by(mail())
    assert User.objects.get().check_password(NEW_PASSWORD)


def test_without_mail_the_page_names_the_command_whose_link_works_once(client):
    make_user(ADDRESS)
    assert "posiboard manage reset_link" in client.get("/accounts/password/reset/").text
    printed = io.StringIO()
    call_command("reset_link", ADDRESS.upper(), stdout=printed)
    link = urlsplit(printed.getvalue().strip()).path
    assert (reset_by(link), reset_by(link)) == (True, False)
    sign_in(client, NEW_PASSWORD)
    assert is_signed_in(client)
    with pytest.raises(CommandError, match="No account"):
        call_command("reset_link", "nobody@example.org")


def test_only_the_operator_makes_a_reset_link_on_the_page():
    person = make_user(ADDRESS)
    action = {"action": "make_reset_links", "_selected_action": person.pk}
    assert signed_in(make_user(may_organize=True)).post("/admin/accounts/user/", action).status_code == 302
    page = signed_in(make_user(is_superuser=True)).post("/admin/accounts/user/", action)
    assert reset_by(re.search(r"/accounts/password/reset/key/[^<]+", page.text)[0])


def test_without_mail_only_the_operator_changes_an_address(client):
    sign_up(client)
    client.post("/accounts/email/", {"email": "chair@example.org", "action_add": ""})
    person = User.objects.get()
    assert list(person.emailaddress_set.values_list("email", flat=True)) == [ADDRESS]
    change = {"email": "New@example.org", "is_active": "on"}
    signed_in(make_user(is_superuser=True)).post(f"/admin/accounts/user/{person.pk}/change/", change)
    assert [sign_in(Client(), email=each).status_code for each in (ADDRESS, "new@example.org")] == [200, 302]


def test_guessing_a_password_is_throttled(client):
    make_user(ADDRESS)
    for _ in range(5):
        sign_in(client, "wrong")
    assert "Too many failed login attempts" in sign_in(client).text
    assert not is_signed_in(client)


def test_the_admin_has_no_sign_in_of_its_own(client):
    make_user(ADDRESS, is_superuser=True)
    reply = client.post("/admin/login/", {"username": ADDRESS, "password": PASSWORD})
    assert reply["Location"].startswith("/accounts/login/")
    assert not is_signed_in(client)


def test_two_factor_works_without_a_mail_server(client):
    sign_up(client)
    client.get("/accounts/2fa/totp/activate/", follow=True)
    client.post("/accounts/reauthenticate/", {"password": PASSWORD})
    secret = client.get("/accounts/2fa/totp/activate/").context["form"].secret

    def code(periods_on):
        return {"code": format_hotp_value(hotp_value(secret, int(time.time()) // 30 + periods_on))}

    assert "Recovery Codes" in client.post("/accounts/2fa/totp/activate/", code(0), follow=True).text
    second_step = sign_in(client := Client())["Location"]
    assert not is_signed_in(client)
    client.post(second_step, code(1))
    assert is_signed_in(client)


def test_orcid_is_neither_offered_nor_reachable_until_it_is_configured(client):
    assert "ORCID" not in client.get("/accounts/login/").text
    assert client.get("/accounts/orcid/login/").status_code == 404
    assert client.get("/accounts/orcid/login/callback/").status_code == 404


@pytest.mark.parametrize("address_is_taken", [False, True])
def test_orcid_signs_up_but_never_opens_an_account_by_its_address(
    client, settings, monkeypatch, address_is_taken
):
    settings.SOCIALACCOUNT_PROVIDERS = {"orcid": {"APPS": [{"client_id": "APP-1", "secret": "made-up"}]}}
    record = {
        "orcid-identifier": {"path": "0000-0001"},
        "person": {"emails": {"email": [{"email": ADDRESS}]}},
    }
    monkeypatch.setattr(
        OAuth2Client, "get_access_token", lambda *_, **__: {"access_token": "a", "orcid": "1"}
    )
    monkeypatch.setattr("requests.Session.get", lambda *_, **__: type("Reply", (), {"json": lambda: record}))
    if address_is_taken:
        make_user(ADDRESS)
    assert "Continue with ORCID" in client.get("/accounts/login/").text
    away = urlsplit(client.post("/accounts/orcid/login/")["Location"])
    assert away.netloc == "orcid.org"
    back = {"code": "c", "state": parse_qs(away.query)["state"][0]}
    assert client.get("/accounts/orcid/login/callback/", back, follow=True).status_code == 200
    assert is_signed_in(client) != address_is_taken


def test_the_page_shows_a_token_once_and_revokes_it():
    browser = signed_in(make_user())
    page = browser.post("/accounts/tokens/", {"label": "laptop"})
    secret = page.context["secret"]
    assert secret in page.text
    assert "no-store" in page["Cache-Control"]
    assert secret not in browser.get("/accounts/tokens/").text
    assert with_token(secret).get("/api/v1/tokens/").status_code == 200
    browser.post(f"/accounts/tokens/{Token.objects.get().pk}/revoke/")
    assert with_token(secret).get("/api/v1/tokens/").status_code == 401

from functools import partial

import pytest
from django.test import Client

from posiboard.accounts.first_organizer import setup_link, setup_secret
from posiboard.accounts.models import User
from posiboard.competitions.services.setup import create_competition
from tests.support.entering import at_once
from tests.support.site import PASSWORD, make_user

pytestmark = pytest.mark.django_db


def set_up(client, secret, email="chair@example.org", password=PASSWORD):
    return client.post(f"/setup/{secret}/", {"email": email, "password": password})


def test_the_link_creates_and_signs_in_the_first_organizer_once(client):
    imported = create_competition(None, slug="imported", title="Imported")
    owned = create_competition(make_user(), slug="owned", title="Owned")
    secret = setup_secret()
    assert client.get("/setup/wrong/").status_code == 404
    assert set_up(client, secret).status_code == 302
    chair = client.get("/accounts/").context["user"]
    assert (chair.email, chair.is_superuser, chair.may_organize) == ("chair@example.org", True, True)
    assert [chair in each.organizers.all() for each in (imported, owned)] == [True, False]
    assert setup_link() is None
    assert set_up(Client(), secret, "second@example.org").status_code == 404


def test_the_first_organizer_needs_no_mail_to_arrive(client, settings):
    settings.SENDS_MAIL, settings.ACCOUNT_EMAIL_VERIFICATION = True, "mandatory"
    set_up(client, setup_secret())
    assert client.get("/accounts/").status_code == 200


def test_a_weak_password_does_not_use_up_the_link(client):
    assert "too short" in set_up(client, setup_secret(), password="x1").text
    assert setup_secret()


def test_whoever_claimed_the_address_first_gains_nothing(client):
    make_user("chair@example.org")
    assert "Give its password" in set_up(client, setup_secret(), password="not-the-squatters").text
    assert not User.objects.filter(is_superuser=True).exists()
    assert set_up(client, setup_secret()).status_code == 302


@pytest.mark.django_db(transaction=True)
def test_racing_for_the_link_gives_one_operator():
    secret = setup_secret()
    replies = at_once([partial(set_up, Client(), secret, f"chair{n}@example.org") for n in range(6)])
    assert [reply.status_code for reply in replies].count(302) == 1
    assert User.objects.count() == 1

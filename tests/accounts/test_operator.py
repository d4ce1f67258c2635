"""The operator's list of accounts."""

import pytest

from posiboard.accounts.first_organizer import setup_secret
from posiboard.accounts.models import User
from posiboard.accounts.services import create_operator
from tests.support.site import PASSWORD, make_user, signed_in

pytestmark = pytest.mark.django_db


def edit(operator, person, **fields):
    return signed_in(operator).post(
        f"/admin/accounts/user/{person.pk}/change/", {"email": person.email} | fields
    )


def test_only_another_operator_ends_an_operators_rights():
    operator = make_user(is_superuser=True)
    browser = signed_in(operator)
    assert edit(operator, operator, name="Chair").status_code == 302
    assert browser.post(f"/admin/accounts/user/{operator.pk}/delete/", {"post": "yes"}).status_code == 403
    selection = {"action": "delete_selected", "_selected_action": operator.pk, "post": "yes"}
    assert browser.post("/admin/accounts/user/", selection).status_code == 403
    assert User.objects.get(is_superuser=True, is_active=True).name == "Chair"
    edit(successor := make_user(is_superuser=True), operator, is_active="on")
    assert User.objects.get(is_superuser=True) == successor


def test_a_site_that_has_lost_its_operator_gets_a_new_setup_link(client):
    used = setup_secret()
    operator = create_operator(used, "chair@example.org", PASSWORD)
    edit(operator, operator)
    User.objects.update(is_superuser=False)
    assert client.get(f"/setup/{used}/").status_code == 404
    assert client.get(f"/setup/{setup_secret()}/").status_code == 200


def test_an_address_that_differs_only_in_case_is_taken():
    operator = make_user("chair@example.org", is_superuser=True)
    assert "already exists" in edit(operator, make_user(), email="Chair@Example.org").text

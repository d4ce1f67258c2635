import pytest
from django.test import Client
from django.urls import include, path

from posiboard.core.refusals import UnavailableError

pytestmark = pytest.mark.django_db
LANDMARK = "45.123456"


def crash(request, name):
    try:
        raise KeyError(name)
    except KeyError as error:
        raise ValueError(LANDMARK) from error


def refuse(request, name):
    raise UnavailableError("Try again later.")


class Routes:
    urlpatterns = [
        path("secret/<name>/crash", crash),
        path("secret/<name>/refuse", refuse),
        path("", include("posiboard.urls")),
    ]


@pytest.mark.parametrize(
    ("view", "host", "told"),
    [
        (
            "crash",
            "localhost",
            ["500 for GET /secret/<name>/crash", "KeyError", "ValueError", "test_logs.py"],
        ),
        ("refuse", "localhost", ["503 for GET /secret/<name>/refuse"]),
        ("crash", "another.example.org", ["DisallowedHost", "400 for GET"]),
    ],
)
def test_a_failed_request_is_logged_without_its_secrets(log, settings, view, host, told):
    settings.ROOT_URLCONF = Routes
    client = Client(
        raise_request_exception=False, headers={"Host": host, "Authorization": "Token hush-token"}
    )
    client.get(f"/secret/hush-name/{view}?key=hush-query")
    assert [words for words in told if words not in log.getvalue()] == []
    assert "hush" not in log.getvalue()
    assert LANDMARK not in log.getvalue()

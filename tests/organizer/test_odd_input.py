"""Every form and query string of the pages, with one field at a time given something odd."""

from html.parser import HTMLParser

import pytest
from django.db import transaction

from tests.support.crawl import addresses, routes
from tests.support.files import png, upload
from tests.support.sealed_world import build_world

pytestmark = pytest.mark.django_db

ODD_TEXTS = ["", "a\0b", "9" * 30, "-1e308", "nan", "\N{SNOWMAN}<b>" * 3000]
ODD_FILES = {"empty.txt": b"", "GT_logfile01.csv": png(), "cut.zip": b"PK\3\4", "map.cal": b"\0\xff" * 9}
QUERY_NAMES = ("page", "q", "sort", "first", "name", "phase", "team", "status", "kind", "tag", "next")
_PAGES = ("organize/", "competitions/", "submissions/", "accounts/", "join/")
_PLAUSIBLE = {"number": "1", "datetime-local": "2090-01-01T00:00", "email": "a@example.org", "url": ""}


class Forms(HTMLParser):
    """Each form that posts, with plausible values, and None for a file."""

    def __init__(self, address, page):
        super().__init__()
        self.address, self.found, self._fields, self._select = address, [], {}, None
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        name, kind = given.get("name"), given.get("type")
        if tag == "form":
            self._fields = {}
            if given.get("method") == "post":
                self.found.append((given.get("action", "").partition("#")[0] or self.address, self._fields))
        elif tag == "select":
            self._select = name
        elif tag == "option":
            self._fields.setdefault(self._select, given.get("value", ""))
        elif name and name != "csrfmiddlewaretoken" and tag in ("input", "textarea", "button"):
            value = None if kind == "file" else given.get("value") or _PLAUSIBLE.get(kind, "word")
            self._fields.setdefault(name, value)


def variants(fields):
    for odd, value in fields.items():
        plausible = {name: each for name, each in fields.items() if each is not None}
        for each in [upload(*file) for file in ODD_FILES.items()] if value is None else ODD_TEXTS:
            files = {name: upload("a.png", png()) for name in fields.keys() - plausible.keys()}
            yield plausible | files | {odd: each}


@pytest.mark.parametrize("role", ["organizer", "member", "signed in", "anonymous"])
def test_odd_input_is_never_a_server_error(role, settings):
    settings.UPLOADS_A_MINUTE = 1000
    world = build_world()
    client, forms = world.visitors[role](), {}
    parameters = {name: values[:1] for name, values in world.parameters.items()}
    for route in (each for each in routes() if each.startswith(_PAGES)):
        address = next(addresses(route, parameters), None)
        page = address and client.get(address)
        if page and page.status_code == 200 and page["Content-Type"].startswith("text/html"):
            for text in ODD_TEXTS:
                assert client.get(address, dict.fromkeys(QUERY_NAMES, text)).status_code < 500
            forms |= {(action, *fields): fields for action, fields in Forms(address, page.text).found}
    assert len(forms) > 1
    for (action, *_), fields in forms.items():
        for data in variants(fields):
            with transaction.atomic():
                assert client.post(action, data).status_code < 500, (action, data)
                transaction.set_rollback(True)
    assert client.get("/accounts/").status_code == (302 if role == "anonymous" else 200)

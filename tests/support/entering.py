"""Submitting over HTTP, as the API's and the pages' users do."""

import re
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connections

from posiboard.accounts.services import issue_token
from tests.support.site import member_of, with_token

JSON = "application/json"


def api_of(team):
    return with_token(issue_token(member_of(team), "tests"))


def phase_url(phase):
    return f"/api/v1/competitions/{phase.competition.slug}/phases/{phase.slug}/"


def parts(files):
    """One file's bytes, or several by name."""
    named = files if isinstance(files, dict) else {"estimates.csv": files}
    return {"file": [SimpleUploadedFile(name, data) for name, data in named.items()]}


def post(client, phase, files, action="submissions"):
    return client.post(f"{phase_url(phase)}{action}/", parts(files))


def upload_on_page(browser, phase, files, **fields):
    return browser.post(f"/competitions/{phase.competition.slug}/{phase.slug}/check/", parts(files) | fields)


def confirm_url(page):
    found = re.search(r'action="([^"]*/submit/[^"]*)"', page.text)
    return found and found[1]


def at_once(actions):
    """Their results. Each runs in a thread, and on a database connection, of its own."""
    start = Barrier(len(actions))

    def run(action):
        try:
            start.wait()
            return action()
        finally:
            connections.close_all()

    with ThreadPoolExecutor(len(actions)) as pool:
        return list(pool.map(run, actions))

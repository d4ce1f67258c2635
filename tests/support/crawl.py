"""Calls every route of the site, and notes all that comes back."""

import itertools
import os
import random
import re
from contextlib import contextmanager
from unittest import mock
from uuid import UUID

from django.apps import apps
from django.contrib import admin
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.urls import URLResolver, get_resolver

from posiboard.core import storage
from tests.support.site import run_jobs
from tests.support.trials import ASCII_CSV, near_truth
from tests.support.walks import estimates_csv

_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
_GROUP = re.compile(r"\(\?P(<\w+>)[^)]*\)")
_QUERIES = {"compar": "?first=A&second=B", "report/figure": "?name=map", "leaderboard/$": "?sort=mean"}


def routes(patterns=None, prefix=""):
    for pattern in get_resolver().url_patterns if patterns is None else patterns:
        if isinstance(pattern, URLResolver):
            yield from routes(pattern.url_patterns, prefix + str(pattern.pattern))
        else:
            yield prefix + str(pattern.pattern)


def addresses(route, parameters):
    """Raises KeyError for a route with a parameter that the world has no value for."""
    if route.startswith(("admin/", "accounts/")) and ("<" in route or "^" in route):
        # Django's and allauth's own. The admin's pages for single rows come from `admin_addresses`.
        return
    route = _GROUP.sub(r"\1", route).strip("^$").replace("/+", "/")
    names = _PARAMETER.findall(route)
    for values in itertools.product(*(parameters[name] for name in names)):
        filling = iter(values)
        address = "/" + _PARAMETER.sub(lambda _: str(next(filling)), route)  # noqa: B023
        yield address
        yield from (address + query for part, query in _QUERIES.items() if re.search(part, route))


def admin_addresses():
    for model in filter(admin.site.is_registered, apps.get_models()):
        if row := model._default_manager.order_by("pk").first():
            for action in ("change", "history", "delete"):
                yield f"/admin/{model._meta.app_label}/{model._meta.model_name}/{row.pk}/{action}/"


def all_addresses(parameters):
    return [*(address for route in routes() for address in addresses(route, parameters)), *admin_addresses()]


def crawl(clients, targets, methods=("GET", "POST")):
    """Status, headers, body and mail, by visitor, method and address. Nothing is left changed."""
    seen = {}
    for method, (role, client), address in itertools.product(methods, clients.items(), targets):
        cookies = client.cookies.output(header="", sep=";")
        with _same_luck(), transaction.atomic():
            mail.outbox.clear()
            response = _send(client, method, address)
            body = response.getvalue()
            if method == "POST":
                run_jobs()
            transaction.set_rollback(True)
        client.cookies.clear()
        client.cookies.load(cookies)
        mails = [(each.to, each.subject, each.body) for each in mail.outbox]
        seen[role, method, address] = (
            response.status_code,
            dict(response.headers),
            str(response.cookies),
            body,
            mails,
        )
    return seen


def _send(client, method, address):
    if method != "POST":
        return client.generic(method, address)
    if address.endswith("/estimates"):
        return client.generic("POST", address, f"1.0,{near_truth(1)}", ASCII_CSV)
    return client.post(
        address, {"logfile": "logfile01", "file": SimpleUploadedFile("try.csv", estimates_csv(3.013))}
    )


@contextmanager
def _same_luck():
    """So that new ids, form tokens and sessions come out alike, and replies can be compared whole."""
    luck = random.Random(0).randbytes
    with (
        mock.patch.object(os, "urandom", luck),
        mock.patch.object(random, "_urandom", luck),
        # Stored files outlast a rollback, so their keys must still differ.
        mock.patch.object(storage, "uuid4", side_effect=lambda: UUID(int=random.getrandbits(128))),
    ):
        yield

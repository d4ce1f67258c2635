"""Fetches every route of a competition from `crowd`, and notes what each costs."""

import io
import re
import time
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client
from PIL import Image

from posiboard.datasets.services.extras import add_floor_plan
from posiboard.datasets.services.publishing import publish
from tests.support.crawl import addresses, routes
from tests.support.site import incoming

_SEARCH_FOR_COPIES = ("<slug:slug>/", "/publish/", "/logfiles/", "/logfiles/<int:logfile_pk>/")


class Cost(NamedTuple):
    status: int
    queries: int
    #: Of processor time.
    seconds: float
    body: bytes


def addresses_in(competition):
    """By route, for those whose parameters name something that this competition has."""
    team, logfile = competition.teams.first(), competition.logfiles.filter(role="evaluation").first()
    known = {
        "slug": competition.slug,
        "phase": "final",
        "submission_id": team.submissions.last().pk,
        "path": "evaluation/logfile01.txt",
        "release": 1,
        "logfile_pk": logfile.pk,
        "landmark_pk": logfile.landmarks.first().pk,
        "team_pk": team.pk,
        "member_pk": team.memberships.get().pk,
        "invitation": team.invitation,
    }
    if plan := competition.floor_plans.first():
        known["plan_pk"] = plan.pk
    found = {}
    for route in routes():
        try:
            *_, last = addresses(route, {name: [value] for name, value in known.items()})
        except (KeyError, ValueError):
            continue
        found[route] = last.replace("first=A&second=B", "first=Team 0&second=Team 1")
    return found


def visitors_of(competition):
    clients = {role: Client(headers={"host": "localhost"}) for role in ("organizer", "team", "visitor")}
    clients["organizer"].force_login(competition.organizers.first())
    clients["team"].force_login(competition.teams.first().memberships.get().user)
    return clients


def cost_of(client, address, form=None):
    """A download is counted up to its first bytes. With a form, the request is a POST."""
    queries = []

    def count(execute, sql, *rest):
        queries.append(sql)
        return execute(sql, *rest)

    with connection.execute_wrapper(count):
        start = time.process_time()
        reply = client.post(address, form) if form else client.get(address)
        body = next(iter(reply.streaming_content), b"") if reply.streaming else reply.content
        return Cost(reply.status_code, len(queries), time.process_time() - start, body)


def costs(competition):
    """The role, the route, and its cost the first time and the second, wherever the reply is a success."""
    clients = visitors_of(competition)
    for route, address in addresses_in(competition).items():
        for role, client in clients.items():
            if (first := cost_of(client, address)).status == 200:
                yield role, route, first, cost_of(client, address)
    with transaction.atomic():
        competition.logfiles.update(published=None)
        for route, address in addresses_in(competition).items():
            if route.endswith(_SEARCH_FOR_COPIES) and route.startswith("organize/"):
                visits = [cost_of(clients["organizer"], address) for _ in range(2)]
                yield "organizer", f"{route} with nothing published", *visits
        transaction.set_rollback(True)


def costs_of_checking(competition, submission):
    """The check page and the plans that it names, on a first and a second visit, over four huge plans."""
    for plan in list(competition.floor_plans.all()[:4]):
        noise = np.random.default_rng(plan.pk).integers(0, 256, (4000, 6000, 3), np.uint8)
        Image.fromarray(noise).save(image := io.BytesIO(), "JPEG", quality=77)
        placing = replace(plan.calibration, metres_per_pixel=plan.metres_per_pixel * plan.width / 6000)
        add_floor_plan(competition, None, placing, incoming("plan.jpg", image.getvalue()))
    publish(competition, None)
    client = visitors_of(competition)["team"]
    for _ in range(2):
        form = {"file": SimpleUploadedFile("run.csv", submission), "check_only": "yes"}
        page = cost_of(client, f"/competitions/{competition.slug}/final/check/", form)
        yield page, [cost_of(client, each) for each in re.findall(r'"source": "(/.*?)"', page.body.decode())]

"""A simulated competition of any size under Kaggle's rules, written in bulk. Its recordings are tiny."""

import random
from datetime import timedelta

import numpy as np
from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Membership, Team
from posiboard.competitions.services import setup
from posiboard.core.storage import store
from posiboard.datasets import processing
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.selectors import truth_of
from posiboard.submissions.models import Evaluation, Submission
from posiboard.submissions.packing import pack_errors, pack_tracks
from posiboard.submissions.services.evaluations import revise
from posiboard_scoring.pooled import pooled_tracks
from posiboard_scoring.scoring.evaluation import evaluate_pooled
from posiboard_scoring.scoring.ranking import score_of
from posiboard_scoring.track import Track
from tests.support.recordings import START


def new_competition(slug):
    organizer = User.objects.create_superuser(f"organizer@{slug}.example.org")
    competition = setup.create_competition(organizer, slug=slug, title="Simulated", preset="microsoft2021")
    opens = timezone.now() - timedelta(days=90)
    setup.add_phase(competition, None, slug="final", kind="final", results="live", opens=opens, tries=100)
    return competition


@transaction.atomic
def add_traces(competition, role, count, landmarks, sites):
    """Each is processed as the worker would, and left unpublished."""
    format, rows = format_of(competition), []
    for number in range(count):
        name = f"{role}{number}"
        text = _trace(name, landmarks // count + (number < landmarks % count), number % sites)
        logfile = Logfile(competition=competition, role=role, original_name=f"{name}.txt", status="ready")
        logfile.name, logfile.original_key = name * (role != "evaluation"), store("logfiles", text)
        done = processing.process(logfile, (), [], format, None)
        vars(logfile).update(
            processing.facts_of(done.survey), public_key=done.copy.key, **done.copy.checksums
        )
        logfile.save()
        columns = {name: values.tolist() for name, values in done.survey.landmarks.columns().items()}
        places = zip(*columns.values(), strict=True)
        rows += (Landmark(logfile=logfile, **dict(zip(columns, each, strict=True))) for each in places)
    Landmark.objects.bulk_create(rows)


def _trace(name, landmarks, site):
    luck = random.Random(name)
    start = time = START + luck.randrange(10**9)
    x, y, floor = luck.uniform(50, 250), luck.uniform(50, 250), luck.randint(1, 5)
    lines = [
        f"#\tstartTime:{start}",
        f"#\tSiteID:{site:024x}\tSiteName:Simulated mall\tFloorId:{floor}\tFloorName:F{floor}",
    ]
    for _ in range(landmarks):
        for step in (0, 20):
            values = "\t".join(f"{luck.gauss():.7f}" for _ in range(3))
            lines.append(f"{time + step}\tTYPE_ACCELEROMETER\t{values}\t3")
        lines.append(f"{time + 10}\tTYPE_WAYPOINT\t{x:.5f}\t{y:.5f}")
        time, x, y = time + luck.randint(4000, 7000), x + luck.uniform(-4, 4), y + luck.uniform(-4, 4)
    return "\n".join([*lines, f"#\tendTime:{time}", ""]).encode()


def estimates(truth, metres, seed):
    tracks = pooled_tracks(truth)
    true = tracks.whole
    east, north = np.random.default_rng(seed).normal(0, metres, (2, len(true)))
    moved = Track(**vars(true) | {"x": true.x + east, "y": true.y + north})
    return type(tracks)(moved, tracks.counts)


@transaction.atomic
def add_entrants(phase, teams, tries):
    """Each team's last try is its best. The others share their estimates, and are all outdone.

    To save gigabytes, only the first team's outdone tries have their point errors, until a rescoring.
    """
    competition, now = phase.competition, timezone.now()
    if not phase.latest_revision:
        revise(phase)
    rules, truth, revision = competition.rules, pooled_tracks(truth_of(phase)), phase.revisions.last()
    common = {"phase": phase, "status": "scored", "file_name": "run.csv", "logfiles": list(truth), "size": 1}
    common["file_key"] = store("submissions", b"\n")

    def scored(metres, seed):
        tracks = estimates(truth, metres, seed)
        errors = evaluate_pooled(tracks, truth, rules)
        row = score_of(errors, rules)
        result = {"score": row.score, "mean": row.overall.mean, "points": pack_errors(errors), "scored": now}
        return store("estimates", pack_tracks(tracks)), result

    outdone, first = [scored(60 - step % 40, step) for step in range(tries - 1)], competition.teams.count()
    for number in range(first, first + teams):
        user = User.objects.create(email=f"team{number}@{competition.slug}.example.org")
        team = competition.teams.create(
            name=f"Team {number}", status=Team.Status.APPROVED, terms_accepted=now, entered=now
        )
        Membership.objects.create(team=team, user=user, competition=competition)
        submissions, evaluations = [], []
        for step, (key, result) in enumerate([*outdone, scored(2 + number * 0.618 % 9, number)]):
            received, counts = now - timedelta(days=tries - step, seconds=number), step == tries - 1
            sent = Submission(team=team, received=received, sha256=str(step), estimates_key=key, **common)
            kept = result if counts or not number else result | {"points": b""}
            submissions.append(sent)
            evaluations.append(Evaluation(submission=sent, revision=revision, may_count=counts, **kept))
        Submission.objects.bulk_create(submissions)
        Evaluation.objects.bulk_create(evaluations)

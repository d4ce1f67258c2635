"""What a site shows of its competitions. It also runs under the release that made a fixture."""

import csv
import hashlib
import io
import zipfile

from django.test import Client

from posiboard.competitions.models import Competition
from posiboard.submissions.models import Submission
from posiboard.trials.models import Trial
from posiboard.trials.selectors import log_of, recorded_estimates
from tests.support.site import run_jobs

#: The first release handed this one out uncorrected.
_REWRITTEN = "training/corrected.txt"


def observe_site():
    """Once the jobs that were waiting have run."""
    run_jobs()
    return {competition.slug: _competition(competition) for competition in Competition.objects.all()}


def _competition(competition):
    client = Client(headers={"Host": "localhost"})
    client.force_login(competition.organizers.first())

    def get(path):
        reply = client.get(path)
        assert reply.status_code == 200, path
        return reply

    for page in ("", "logfiles/", "files/", "teams/", "submissions/", "results/", "audit/"):
        get(f"/organize/{competition.slug}/{page}")
    api = f"/api/v1/competitions/{competition.slug}"
    settings = get(f"{api}/").json()
    trials = Trial.objects.filter(phase__competition=competition).exclude(started=None)
    return {
        "texts": _only(settings, "title", "description", "terms", "citation", "licence"),
        "numbers": _only(settings["rules"]["numbers"], "floor_penalty", "building_penalty", "percentile"),
        "phases": [_only(phase, "slug", "kind", "takes", "opens", "closes") for phase in settings["phases"]],
        "boards": {
            phase["slug"]: _board(get(f"{api}/phases/{phase['slug']}/leaderboard/").json())
            for phase in settings["phases"]
        },
        "downloads": _checksums(get(f"/competitions/{competition.slug}/data.zip")),
        "truth": _checksums(get(f"/organize/{competition.slug}/truth.zip")),
        "unpublished": sorted(each.original_name for each in competition.logfiles.filter(published=None)),
        "links": [[each.title, each.link] for each in competition.attachments.all()],
        "announcements": [each.title for each in competition.announcements.all()],
        "teams": {
            team.name: [team.status, team.method, team.grants.count()] for team in competition.teams.all()
        },
        "submissions": [
            _submission(each, get) for each in Submission.objects.filter(phase__competition=competition)
        ],
        "trials": [
            [each.team.name, each.status, _digest(recorded_estimates(each)), _digest(log_of(each))]
            for each in trials
        ],
    }


def _board(board):
    rows = [*board["rows"], *board["baselines"]]
    return ["{team}: {score:.6f}, mean {mean:.6f}, floors {floor_hit_rate:.2f}".format(**row) for row in rows]


def _submission(submission, get):
    file = get(f"/api/v1/submissions/{submission.pk}/file/").getvalue()
    found = {"team": submission.team.name, "status": submission.status, "file": _digest(file)}
    if submission.status == Submission.Status.SCORED:
        get(f"/submissions/{submission.pk}/report/figure.json")
        rows = csv.DictReader(
            io.StringIO(get(f"/submissions/{submission.pk}/report/errors.csv").getvalue().decode())
        )
        found["errors"] = " ".join(f"{float(row['error']):.3f}" for row in rows)
    return found


def _checksums(reply):
    with zipfile.ZipFile(io.BytesIO(reply.getvalue())) as archive:
        return {name: name == _REWRITTEN or _digest(archive.read(name)) for name in archive.namelist()}


def _digest(content):
    return hashlib.sha256(content.encode() if isinstance(content, str) else content).hexdigest()[:12]


def _only(values, *keys):
    return {key: values.get(key) for key in keys}

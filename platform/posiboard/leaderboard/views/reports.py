"""A submission's report, with its figures and exports."""

from urllib.parse import quote
from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from markupsafe import Markup

from posiboard.accounts.authentication import viewer_of
from posiboard.core.replies import attachment
from posiboard.datasets.figure_plans import FigurePlans
from posiboard.leaderboard.replies import JSON
from posiboard.leaderboard.reports import get_reportable, report_of
from posiboard.leaderboard.snapshot import json_bytes
from posiboard.submissions.models import Submission
from posiboard_scoring.presenting.spreadsheet import point_errors_csv_pieces
from posiboard_scoring.presenting.tracks import tracks_geojson, tracks_kml
from posiboard_scoring.report.submission import Report

_TRACK_FILES = {
    "tracks.kml": ("application/vnd.google-earth.kml+xml", tracks_kml),
    "tracks.geojson": ("application/geo+json", tracks_geojson),
}
EXPORTS = ("errors.csv", *_TRACK_FILES)
_FIGURE = Markup('<div class="figure" data-figure-url="{}?name={}"></div>')


@require_safe
@never_cache
def page(request: HttpRequest, submission_id: UUID) -> HttpResponse:
    submission = get_reportable(viewer_of(request), submission_id)
    report, url = report_of(submission), reverse("leaderboard:report-figure", args=[submission_id])
    context = {
        "competition": submission.phase.competition,
        "phase": submission.phase,
        "tab": "leaderboard",
        "submission": submission,
        "is_geographic": report and report.rules.coordinates.is_geographic,
        "report": report and report.html(lambda name: _FIGURE.format(url, quote(name, ""))),
    }
    return render(request, "leaderboard/report.html", context)


@require_safe
@never_cache
def figure(request: HttpRequest, submission_id: UUID) -> HttpResponse:
    viewer, name = viewer_of(request), request.GET.get("name", "cdf")
    submission = get_reportable(viewer, submission_id)
    report = _scored(submission)
    if name not in report.figure_names:
        raise Http404("This report has no such figure.")
    kind, _, logfile = name.partition("-")
    if kind != "map":
        return HttpResponse(json_bytes(report.figure(name)), JSON)
    plans = FigurePlans(viewer, submission.phase.competition, [report.walks[logfile].site])
    return HttpResponse(json_bytes(report.figure(name, plans.maps, plans.address)), JSON)


@require_safe
@never_cache
def export(request: HttpRequest, submission_id: UUID, name: str) -> HttpResponseBase:
    report = _scored(get_reportable(viewer_of(request), submission_id))
    walks, headers = [(report.team, report.walks)], attachment(f"{submission_id.hex[:8]}-{name}")
    if name == "errors.csv":
        pieces = point_errors_csv_pieces(walks, report.rules)
        return StreamingHttpResponse(pieces, "text/csv; charset=utf-8", headers=headers)
    if not report.rules.coordinates.is_geographic:
        raise Http404(f"Tracks in {report.rules.coordinates.title} have no place on a globe.")
    content_type, write = _TRACK_FILES[name]
    return HttpResponse(write(walks, report.rules), content_type, headers=headers)


def _scored(submission: Submission) -> Report:
    if report := report_of(submission):
        return report
    raise Http404("This submission has not been scored.")

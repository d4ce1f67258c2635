"""Exporting a competition, which a worker does."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from posiboard.accounts.views import person
from posiboard.bundles.services import exports
from posiboard.competitions.models import Competition
from posiboard.core.streaming import Stored, file_response
from posiboard.organizer.views.common import organizing, redirect_to, show


@organizing
def page(request: HttpRequest, competition: Competition) -> HttpResponse:
    if request.method == "POST":
        exports.request_export(competition, person(request))
        return redirect_to(request, competition, "export")
    return show(request, competition, "export", export=exports.latest_export(competition))


@organizing
@require_safe
def download(request: HttpRequest, competition: Competition) -> HttpResponseBase:
    if not (export := exports.take_export(competition, person(request))):
        return redirect_to(request, competition, "export")
    name = f"{competition.slug}-SECRET-bundle.zip"
    return file_response(request, [Stored(export.key, export.size)], name, export.sha256)

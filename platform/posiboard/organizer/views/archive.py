"""The public archive, which a worker writes."""

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.views.decorators.http import require_safe

from posiboard.accounts.views import person
from posiboard.bundles.archive.metadata import LONGEST_AUTHOR, MOST_AUTHORS, licence_id
from posiboard.bundles.archive.writing import obstacle_to_archive
from posiboard.bundles.services import exports
from posiboard.competitions.models import Competition
from posiboard.core.forms import TextForm
from posiboard.core.streaming import Stored, file_response
from posiboard.organizer.views.common import organizing, posted, redirect_to, run_if_valid, show


class AuthorsForm(TextForm, forms.Form):
    authors = forms.CharField(
        max_length=MOST_AUTHORS * LONGEST_AUTHOR,
        widget=forms.Textarea({"rows": 4}),
        help_text="One on each line, as “Family name, Given names; Affiliation”, or an organization's name.",
    )


@organizing
def page(request: HttpRequest, competition: Competition) -> HttpResponse:
    archive = exports.latest_export(competition, is_archive=True)
    form = AuthorsForm(posted(request), initial={"authors": archive.authors if archive else ""})
    if run_if_valid(form, lambda data: exports.request_archive(competition, person(request), **data)):
        return redirect_to(request, competition, "archive")
    obstacle, licence = obstacle_to_archive(competition), licence_id(competition.licence)
    return show(
        request, competition, "archive", form=form, archive=archive, obstacle=obstacle, licence=licence
    )


@organizing
@require_safe
def download(request: HttpRequest, competition: Competition) -> HttpResponseBase:
    archive = exports.latest_export(competition, is_archive=True)
    if archive is None or not archive.key:
        return redirect_to(request, competition, "archive")
    name = f"{competition.slug}-archive.zip"
    return file_response(request, [Stored(archive.key, archive.size)], name, archive.sha256)

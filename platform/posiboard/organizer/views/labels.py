"""Labelling logfiles and landmarks, leaving a label out of the score, and the results by label."""

from collections.abc import Iterable

from django.contrib import messages
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from posiboard.accounts.views import person
from posiboard.competitions.models import Competition
from posiboard.core.forms import refusals_on
from posiboard.core.replies import paged
from posiboard.datasets.formats import format_of
from posiboard.datasets.labels import labels_in_use
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.services import labels
from posiboard.organizer.forms.labels import LabelForm, LandmarkLabelForm
from posiboard.organizer.reports import position_in_words
from posiboard.organizer.results_by_label import results_by_label
from posiboard.organizer.views.common import organizing, posted, redirect_to, reporting_outcome, show
from posiboard.submissions.services.labels import leave_out_label
from posiboard_scoring.reading.labels import PLACES, WAYS_TO_CARRY


@organizing
def listing(request: HttpRequest, competition: Competition) -> HttpResponse:
    logfiles = competition.logfiles.exclude(status=Logfile.Status.FAILED).defer("fingerprint")
    form = LabelForm(posted(request), logfiles)
    if form.is_valid():
        with refusals_on(form):
            count = labels.label_logfiles(
                competition, person(request), form.chosen, form.cleaned_data["label"]
            )
            return _saved(request, count, "logfile")
    page = paged(request, logfiles.order_by("role", "name", "original_name"), 100)
    # Only the landmarks of this page's logfiles are counted.
    page.object_list = (
        logfiles.filter(pk__in=[each.pk for each in page])
        .annotate(total=Count("landmarks"), labelled=Count("landmarks", filter=Q(landmarks__label__gt="")))
        .order_by("role", "name", "original_name")
    )
    return show(
        request,
        competition,
        "labels",
        form=form,
        uses=labels_in_use(competition),
        page=page,
        known=_suggestions(WAYS_TO_CARRY, logfiles.order_by().values_list("carried", flat=True).distinct()),
    )


@organizing
def landmarks(request: HttpRequest, competition: Competition, logfile_pk: int) -> HttpResponse:
    logfile = get_object_or_404(competition.logfiles.defer("fingerprint"), pk=logfile_pk)
    form = LandmarkLabelForm(posted(request), logfile.landmarks.all())
    if form.is_valid():
        with refusals_on(form):
            label, everywhere = form.cleaned_data["label"], form.cleaned_data["everywhere"]
            count = labels.label_landmarks(
                logfile, person(request), form.chosen, label, everywhere=everywhere
            )
            return _saved(request, count, "landmark")
    page, coordinates = paged(request, logfile.landmarks.all(), 200), competition.rules.coordinates
    used = (
        Landmark.objects.filter(logfile__competition=competition).order_by().values_list("label", flat=True)
    )
    return show(
        request,
        competition,
        "landmark_labels",
        "labels",
        form=form,
        logfile=logfile,
        page=page,
        rows=[(each, position_in_words(each, coordinates)) for each in page],
        coordinates=coordinates,
        format=format_of(competition),
        known=_suggestions(PLACES, used.distinct()),
    )


@organizing
@require_POST
def leave_out(request: HttpRequest, competition: Competition) -> HttpResponse:
    is_left_out = "bring-back" not in request.POST
    label = request.POST.get("leave-out" if is_left_out else "bring-back", "")
    news = "is left out of the score" if is_left_out else "counts again"
    with reporting_outcome(
        request, f"“{label}” {news}. The boards follow once they are rescored, which has begun."
    ):
        leave_out_label(competition, person(request), label, is_left_out)
    return redirect_to(request, competition, "labels")


@organizing
@require_safe
def results(request: HttpRequest, competition: Competition) -> HttpResponse:
    tables = list(filter(None, map(results_by_label, competition.phases.all())))
    return show(request, competition, "results_by_label", "results", tables=tables)


def _saved(request: HttpRequest, count: int, noun: str) -> HttpResponse:
    """Redirect back to the same page of the table."""
    messages.success(request, f"Saved for {count:,} {noun}{pluralize(count)}.")
    return redirect(request.get_full_path())


def _suggestions(usual: Iterable[str], used: Iterable[str]) -> list[str]:
    return list(dict.fromkeys([*usual, *sorted(filter(None, used))]))

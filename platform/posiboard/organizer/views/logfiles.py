"""Uploading logfiles, the report on each, and changes to its landmarks."""

from typing import Any

from django.contrib import messages
from django.forms import Form
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from posiboard.accounts.views import person
from posiboard.competitions.models import Competition
from posiboard.core.replies import paged
from posiboard.datasets.downloads import logfile_download
from posiboard.datasets.figure_plans import FigurePlans
from posiboard.datasets.files import passed_over_in_words
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.releases import releases_of
from posiboard.datasets.selectors import landmarks_of
from posiboard.datasets.services import logfiles, truth
from posiboard.organizer.forms.actions import ConfirmationForm
from posiboard.organizer.forms.data import CorrectionForm, ExclusionForm, LogfilesForm, TruthForm
from posiboard.organizer.forms.files import OrganizersFilter
from posiboard.organizer.reports import lines_tagged, position_in_words, preview, reports_on
from posiboard.organizer.uploads import incoming, takes_uploads
from posiboard.organizer.views.common import (
    organizing,
    posted,
    redirect_to,
    reporting_outcome,
    run_if_valid,
    show,
)
from posiboard_scoring.checks.plausibility import landmark_name
from posiboard_scoring.figures.maps import track_figure


def _logfile(competition: Competition, pk: int) -> Logfile:
    return get_object_or_404(competition.logfiles.defer("fingerprint"), pk=pk)


@organizing
@takes_uploads
def listing(request: HttpRequest, competition: Competition) -> HttpResponse:
    actor = person(request)
    if (tag := request.POST.get("withdraw")) is not None:
        with reporting_outcome(request, f"{tag} lines are held back again."):
            logfiles.withdraw_tag(competition, actor, tag)
        return redirect_to(request, competition, "logfiles")

    def receive(data: dict[str, Any]) -> None:
        if others := logfiles.receive_logfiles(
            competition, actor, data["role"], map(incoming, data["uploads"])
        ):
            messages.warning(request, passed_over_in_words(others))

    form = LogfilesForm(posted(request), request.FILES or None)
    if run_if_valid(form, receive):
        return redirect_to(request, competition, "logfiles", message="The upload has arrived.")
    everything = competition.logfiles.defer("fingerprint")
    # Count before reading the rows. In the other order, a row could show "Processing" for ever.
    processing = everything.filter(status=Logfile.Status.PROCESSING).count()
    chooser = OrganizersFilter(request.GET, competition)
    page = paged(request, chooser.matching())
    return show(
        request,
        competition,
        "logfiles",
        form=form,
        page=page,
        filter=chooser,
        has_logfiles=everything.exists(),
        is_timed=competition.rules.matching.key == "time",
        release=releases_of(competition).first(),
        reports=reports_on(competition, page),
        processing=processing,
        unpublished=everything.filter(published=None).count(),
    )


@organizing
@takes_uploads
def report(request: HttpRequest, competition: Competition, logfile_pk: int) -> HttpResponse:
    logfile = _logfile(competition, logfile_pk)
    form = TruthForm(posted(request), request.FILES or None, competition.rules)
    if run_if_valid(form, lambda data: truth.replace_truth(logfile, person(request), incoming(data["file"]))):
        return redirect_to(
            request, competition, "logfile", logfile.pk, message="The ground truth is replaced."
        )
    # A change that is refused leaves its values on the object.
    logfile = _logfile(competition, logfile_pk)
    page, coordinates = paged(request, logfile.landmarks.all(), 200), competition.rules.coordinates
    return show(
        request,
        competition,
        "logfile",
        "logfiles",
        form=form,
        logfile=logfile,
        replacement=logfile.published
        and competition.logfiles.filter(role=logfile.role, replaces=logfile.name).first(),
        report=reports_on(competition, [logfile])[0],
        page=page,
        rows=[(each, position_in_words(each, coordinates)) for each in page],
        coordinates=coordinates,
        format=format_of(competition),
        preview=logfile.public_key and preview(logfile),
    )


@organizing
@require_safe
def landmarks_figure(request: HttpRequest, competition: Competition, logfile_pk: int) -> HttpResponse:
    logfile = _logfile(competition, logfile_pk)
    landmarks = landmarks_of(logfile)
    in_range = landmarks[landmarks.coordinates.in_range(landmarks.x, landmarks.y)]
    plans = FigurePlans(request.user, competition, [logfile.site])
    drawn = track_figure(
        {"Landmarks": in_range},
        plans.maps,
        landmarks=True,
        sites={"Landmarks": logfile.site},
        is_walk=format_of(competition).is_walk,
        plan_source=plans.address,
    )
    return JsonResponse(drawn)


@organizing
@require_safe
def public_copy(request: HttpRequest, competition: Competition, logfile_pk: int) -> HttpResponseBase:
    logfile = _logfile(competition, logfile_pk)
    if not logfile.public_key:
        raise Http404("This logfile has no public copy.")
    return logfile_download(competition, logfile).response(request)


@organizing
def approve_tag(request: HttpRequest, competition: Competition, logfile_pk: int) -> HttpResponse:
    logfile, tag = _logfile(competition, logfile_pk), request.GET.get("tag", "")
    if tag not in logfile.held_back:
        raise Http404("This logfile holds back no such tag.")
    form = ConfirmationForm(posted(request))
    if run_if_valid(form, lambda _: logfiles.approve_tags(competition, person(request), [tag])):
        return redirect_to(request, competition, "logfile", logfile.pk, message=f"{tag} is approved.")
    lines = lines_tagged(logfile, tag)
    return show(
        request, competition, "approve_tag", "logfiles", form=form, logfile=logfile, tag=tag, lines=lines
    )


@organizing
def remove(request: HttpRequest, competition: Competition, logfile_pk: int) -> HttpResponse:
    logfile = _logfile(competition, logfile_pk)
    form = ConfirmationForm(posted(request))
    if run_if_valid(form, lambda _: logfiles.remove_logfile(logfile, person(request))):
        return redirect_to(request, competition, "logfiles", message=f"{logfile.original_name} is removed.")
    return show(request, competition, "remove_logfile", "logfiles", form=form, logfile=logfile)


@organizing
def landmark(request: HttpRequest, competition: Competition, landmark_pk: int) -> HttpResponse:
    rows = Landmark.objects.filter(logfile__competition=competition).select_related("logfile")
    found, actor = get_object_or_404(rows, pk=landmark_pk), person(request)
    correction = CorrectionForm(posted(request, "correct"), found, competition.rules)
    exclusion = ExclusionForm(posted(request, "exclude"), prefix="exclusion")
    restoring = Form(posted(request, "restore"))
    if run_if_valid(correction, lambda data: truth.correct_landmark(found, actor, **data)):
        news = "The landmark is corrected."
    elif run_if_valid(exclusion, lambda data: truth.exclude_landmark(found, actor, data["reason"])):
        news = "The landmark is excluded."
    elif run_if_valid(restoring, lambda _: truth.exclude_landmark(found, actor, "")):
        news = "The landmark counts again."
    else:
        found = rows.get(pk=landmark_pk)
        name = landmark_name(found.time, format_of(competition).is_walk)
        context = {"landmark": found, "landmark_name": name, "correction": correction, "exclusion": exclusion}
        return show(request, competition, "landmark", "logfiles", restoring=restoring, **context)
    return redirect_to(request, competition, "logfile", found.logfile_id, message=news)

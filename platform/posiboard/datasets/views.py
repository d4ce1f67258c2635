"""The Data page, and the files as they are now."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q, Sum
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe

from posiboard.accounts.authentication import viewer_of
from posiboard.competitions.access import get_competition, phase_named
from posiboard.competitions.models import Competition
from posiboard.core.refusals import NotAllowedError
from posiboard.core.replies import attachment, paged
from posiboard.datasets.access import (
    FOR_APPROVED_TEAMS,
    files_for,
    get_downloadable,
    includes_site,
)
from posiboard.datasets.catalogue import count_restricted, handle, listed_logfiles, not_hidden, venues
from posiboard.datasets.downloads import (
    Download,
    download_at,
    downloads_of,
    extra_downloads,
    public_downloads,
    zip_response,
)
from posiboard.datasets.formats import format_of
from posiboard.datasets.forms import LogfileFilter
from posiboard.datasets.models import Logfile
from posiboard.datasets.releases import citation_of, has_changed_since, releases_of
from posiboard.datasets.selectors import (
    NO_LANDMARKS,
    LogfileWithLandmarks,
    clock_in_words,
    landmarks_by_logfile,
    open_roles,
    public_site_of,
    published_logfiles,
    role_of,
)
from posiboard_scoring.submission.writing import template

ON_A_PAGE = 50


@dataclass(frozen=True)
class TableRow(LogfileWithLandmarks):
    #: None where teams get the recording elsewhere.
    download: Download | None
    truth: Download | None
    is_allowed: bool

    @property
    def handle(self) -> str:
        return handle(self.logfile.role, self.logfile.name)


@require_safe
def page(request: HttpRequest, slug: str) -> HttpResponse:
    competition = get_competition(request.user, slug)
    files, listed = files_for(request.user, competition), listed_logfiles(competition)
    form = LogfileFilter(request.GET, competition, listed)
    shown = paged(request, form.matching(), ON_A_PAGE)
    roles = set(published_logfiles(competition).order_by().values_list("role", flat=True).distinct())
    withheld = roles - {*open_roles(competition)}
    extras = extra_downloads(competition)
    allowed = {each.path: each for each in extra_downloads(competition, files)}
    size = listed.filter(files).aggregate(size=Sum("size", default=0))["size"]
    release = releases_of(competition).first()
    context: dict[str, Any] = {
        "competition": competition,
        "tab": "data",
        "form": form,
        "page": shown,
        "rows": _rows(competition, shown, files),
        "venues": (venue_rows := venues(competition, listed)),
        "has_phones": any(each.phones for each in venue_rows),
        "restricted": count_restricted(competition, files),
        "clock": clock_in_words(competition, Logfile.Role.EVALUATION),
        "is_walk": format_of(competition).is_walk,
        "has_places": listed.exclude(Q(place="")).exists(),
        "recorded": set(listed.exclude(public_key="").order_by().values_list("role", flat=True).distinct()),
        "withheld": sorted(withheld),
        "others": Paginator(
            [(allowed.get(each.path, each), each.path in allowed) for each in extras], ON_A_PAGE
        ).get_page(request.GET.get("others")),
        "links": competition.attachments.filter(files).exclude(published=None).exclude(link=""),
        "size": size + sum(each.size for each in allowed.values()),
        "release": release,
        "has_changed": release and has_changed_since(release),
        "release_citation": release and citation_of(release),
        "templates": {
            role_of(phase): phase
            for phase in competition.phases.all()
            if not competition.rules.matching.takes_runs
            and phase.takes == "uploads"
            and role_of(phase) in roles - withheld
            and includes_site(files, competition, role_of(phase))
        },
    }
    return render(request, "datasets/page.html", context)


def _rows(competition: Competition, logfiles: Iterable[Logfile], files: Q) -> list[TableRow]:
    chosen = competition.logfiles.filter(pk__in=[each.pk for each in logfiles])
    landmarks = landmarks_by_logfile(chosen.filter(not_hidden(competition)))
    downloads = downloads_of(competition, chosen)
    copies = {each.logfile_id: each for each in downloads if not each.is_generated}
    truths = {each.logfile_id: each for each in downloads if each.is_generated}
    allowed = set(chosen.filter(files).values_list("pk", flat=True))
    return [
        TableRow(
            each,
            landmarks.get(each.pk, NO_LANDMARKS),
            copies.get(each.pk),
            truths.get(each.pk),
            each.pk in allowed,
        )
        for each in logfiles
    ]


@require_safe
def file(request: HttpRequest, slug: str, path: str) -> HttpResponseBase:
    competition, files = get_downloadable(viewer_of(request), slug)
    if download := download_at(competition, path, files):
        return download.response(request)
    raise NotAllowedError(f"This file is {FOR_APPROVED_TEAMS}") if download_at(competition, path) else Http404


@require_safe
def everything(request: HttpRequest, slug: str) -> HttpResponseBase:
    return zip_response(request, public_downloads(*get_downloadable(viewer_of(request), slug)), f"{slug}.zip")


@require_safe
def selection(request: HttpRequest, slug: str) -> HttpResponseBase:
    """The logfiles that are ticked, or with `all` those that match the filter."""
    competition, files = get_downloadable(viewer_of(request), slug)
    logfiles = LogfileFilter(request.GET, competition, listed_logfiles(competition)).matching().filter(files)
    if "all" not in request.GET:
        ticked, named = set(request.GET.getlist("logfile")), logfiles.values_list("pk", "role", "name")
        logfiles = logfiles.filter(pk__in=[pk for pk, role, name in named if handle(role, name) in ticked])
    if downloads := downloads_of(competition, logfiles):
        return zip_response(request, downloads, f"{slug}-selection.zip")
    messages.error(request, "Tick the logfiles that you want to download.")
    return redirect(reverse("datasets:page", args=[slug]))


@require_safe
def submission_template(request: HttpRequest, slug: str, phase: str) -> HttpResponse:
    competition, files = get_downloadable(viewer_of(request), slug)
    found = phase_named(competition, phase)
    if role_of(found) not in open_roles(competition) or competition.rules.matching.takes_runs:
        raise Http404
    if not includes_site(files, competition, role_of(found)):
        raise NotAllowedError(f"The template is {FOR_APPROVED_TEAMS}")
    content = template(public_site_of(competition, role_of(found), with_venue=False), competition.rules)
    return HttpResponse(content, "text/csv", headers=attachment(f"{slug}-{phase}-template.csv"))

"""A contribution's page, for its contributor and for the organizers who review it."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from posiboard.accounts.views import person
from posiboard.competitions.access import get_competition, is_organizer
from posiboard.contributions.limits import Usage
from posiboard.contributions.models import Contribution
from posiboard.contributions.services import offering, reviewing
from posiboard.core.bodies import stated_size
from posiboard.core.middleware import accepts_up_to
from posiboard.datasets.formats import format_of
from posiboard.fieldwork.common import ask_first, go_to, in_workspace, show_page, url_of
from posiboard.fieldwork.forms import AcceptForm, FilesForm, ReviewReplyForm, SendForm, StartForm
from posiboard.fieldwork.plans import with_calibrations
from posiboard.fieldwork.quality import quality_of
from posiboard.organizer.uploads import View, incoming, takes_uploads
from posiboard.organizer.views.common import posted, run_if_valid
from posiboard.surveying.access import is_own, may_edit
from posiboard.surveying.models import Workspace
from posiboard_scoring.reading.findings import listed


@never_cache
@login_required
def listing(request: HttpRequest, slug: str) -> HttpResponse:
    competition, user = get_competition(request.user, slug), person(request)
    form, started = StartForm(posted(request)), list[Contribution]()
    if run_if_valid(form, lambda data: started.append(offering.start(competition, user, data["venue"]))):
        return redirect("fieldwork:contribution", slug, started[0].pk)
    context = {
        "competition": competition,
        "tab": "contribute",
        "form": form,
        "contributions": reviewing.contributions_to(competition).filter(workspace__owner=user),
        "usage": Usage.of(user, competition),
        "format": format_of(competition),
    }
    return render(request, "fieldwork/contributions.html", context)


def _within_limits(view: View) -> View:
    """Refuses an upload that cannot fit before it is parsed."""

    @wraps(view)
    def checked(request: HttpRequest, workspace: Workspace) -> HttpResponseBase:
        contribution = get_object_or_404(Contribution, workspace=workspace)
        contribution.workspace = workspace
        if size := stated_size(request):
            Usage.of(person(request), workspace.competition).require_room(size=size)
        return view(request, contribution)

    return checked


@accepts_up_to("CONTRIBUTION_LIMIT")
@in_workspace
@_within_limits
@takes_uploads
def page(request: HttpRequest, contribution: Contribution) -> HttpResponse:
    user, workspace = person(request), contribution.workspace
    competition = workspace.competition
    reviews = is_organizer(user, competition)

    def upload(data: dict[str, Any]) -> None:
        if others := offering.add_files(contribution, user, map(incoming, data["uploads"])):
            messages.warning(request, f"Passed over, as they are neither a walk nor a plan: {listed(others)}")

    def send(data: dict[str, Any]) -> None:
        details = {name: data[name] for name in ("venue", "phone", "credit")}
        offering.send(contribution, user, **details, licence=request.POST.get("licence", ""))
        messages.success(request, "It is sent. The organizers' answer will appear here.")

    def accept(data: dict[str, Any]) -> None:
        left_out = reviewing.accept(contribution, user, data["building"])
        if left_out:
            messages.warning(
                request, f"The competition keeps its own maps, so these are left out: {listed(left_out)}"
            )

    def reply(data: dict[str, Any]) -> None:
        reviewing.reply(contribution, user, Contribution.Status(data["decision"]), data["reason"])

    uploaded = posted(request, "upload")
    forms: dict[str, Any] = {
        "upload": FilesForm(uploaded, request.FILES if uploaded else None),
        "send": SendForm(
            posted(request, "send"), initial=_details(request, contribution), licence=competition.licence
        ),
        "accept": AcceptForm(posted(request, "accept") if reviews else None),
        "reply": ReviewReplyForm(posted(request, "reply") if reviews else None),
    }
    for name, act in (("upload", upload), ("send", send), ("accept", accept), ("reply", reply)):
        if run_if_valid(forms[name], act):
            return go_to(request, request.path)
    # A change that is refused leaves its values on the objects.
    contribution = reviewing.contributions_to(competition).get(pk=contribution.pk)
    workspace, walks = contribution.workspace, list(workspace.walks.all())
    is_in_review = reviews and contribution.status == Contribution.Status.SENT
    return show_page(
        request,
        workspace,
        "contribution",
        contribution=contribution,
        forms=forms,
        is_own=is_own(user, workspace),
        reviews=reviews,
        walks=[quality_of(walk, competition) for walk in walks],
        is_reading=any(walk.status == "processing" for walk in walks),
        drafts=with_calibrations(workspace.drafts.all(), competition),
        blockers=offering.blockers(contribution) if may_edit(user, workspace) else [],
        usage=Usage.of(user, competition),
        remarks=reviewing.remarks_on(contribution) if is_in_review else [],
    )


def _details(request: HttpRequest, contribution: Contribution) -> dict[str, str]:
    """The details form. Its defaults are the phone that a walk names, and credit to this person."""
    workspace = contribution.workspace
    phones = (facts.get("phone") for facts in workspace.walks.values_list("facts", flat=True))
    return {
        "venue": contribution.venue,
        "phone": contribution.phone or next(filter(None, phones), ""),
        "credit": contribution.credit if contribution.sent else person(request).name,
    }


@in_workspace
def withdraw(request: HttpRequest, workspace: Workspace) -> HttpResponse:
    """Withdraw a contribution, or for an organizer, delete it."""
    contribution, user = get_object_or_404(Contribution, workspace=workspace), person(request)
    withdraws = is_own(user, workspace)
    verb, listed_at = ("Withdraw", "fieldwork") if withdraws else ("Delete", "organizer")
    stays = " The logfiles and maps that it has become stay." * (
        contribution.status == Contribution.Status.ACCEPTED
    )
    return ask_first(
        request,
        workspace,
        lambda: (offering.withdraw if withdraws else reviewing.delete)(contribution, user),
        back=url_of("contribution", workspace, workspace.pk),
        then=reverse(f"{listed_at}:contributions", args=[workspace.competition.slug]),
        question=f"{verb} the contribution “{contribution}”?",
        consequence=f"Its walks, plans and landmarks are deleted from this site.{stays}",
        label=f"{verb} it",
    )

"""Creating a competition, its settings, and publishing it."""

from copy import copy
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_safe

from posiboard.accounts.views import person
from posiboard.bundles.services.importing import import_bundle, passed_over
from posiboard.competitions.models import Announcement, Competition, Team
from posiboard.competitions.services import setup
from posiboard.competitions.services.records import lock
from posiboard.competitions.wording import PhaseInWords, rules_in_words
from posiboard.core.forms import refusals_on
from posiboard.core.middleware import accepts_up_to
from posiboard.core.refusals import ConflictError
from posiboard.core.replies import paged
from posiboard.datasets.files import members_of, passed_over_in_words
from posiboard.datasets.formats import format_of
from posiboard.datasets.leaks import LeakSearch
from posiboard.datasets.services import pseudonymising, publishing, recordings
from posiboard.events.services import withdraw_from_event
from posiboard.organizer.checklist import Unpublished, checklist
from posiboard.organizer.forms.actions import ConfirmationForm
from posiboard.organizer.forms.data import BundleForm
from posiboard.organizer.forms.files import PublishForm
from posiboard.organizer.forms.recordings import FormatOptionsForm, PrivacyForm
from posiboard.organizer.forms.setup import AnnouncementForm, DetailsForm, NewCompetitionForm, RulesForm
from posiboard.organizer.services import delete_draft
from posiboard.organizer.uploads import incoming, takes_uploads
from posiboard.organizer.views.common import confirmed, organizing, posted, redirect_to, run_if_valid, show
from posiboard.submissions.models import Submission


def require_right_to_create(request: HttpRequest) -> None:
    if not person(request).may_organize:
        raise PermissionDenied("To create a competition, ask this site's operator for the right.")


@login_required
def create(request: HttpRequest) -> HttpResponse:
    require_right_to_create(request)
    form = NewCompetitionForm(posted(request))
    if form.is_valid():
        with refusals_on(form):
            competition = setup.create_competition(person(request), pseudonymise=True, **form.cleaned_data)
            news = "The competition is created. Only its organizers see it until you publish it."
            return redirect_to(request, competition, "checklist", message=news)
    return render(request, "organizer/create.html", {"form": form})


@accepts_up_to("BUNDLE_LIMIT")
@csrf_exempt
@login_required
def create_from_bundle(request: HttpRequest) -> HttpResponseBase:
    require_right_to_create(request)
    return _import(request)


@takes_uploads
def _import(request: HttpRequest) -> HttpResponse:
    form = BundleForm(posted(request), request.FILES or None)
    if form.is_valid():
        with refusals_on(form), members_of(incoming(form.cleaned_data["bundle"])) as files:
            competition = import_bundle(files, person(request), slug=form.cleaned_data["slug"])
            if others := passed_over(files, competition):
                messages.warning(request, passed_over_in_words(others))
            return redirect_to(request, competition, "checklist", message="The bundle is imported.")
    return render(request, "organizer/import.html", {"form": form})


@organizing
@require_safe
def overview(request: HttpRequest, competition: Competition) -> HttpResponse:
    submissions = Submission.objects.filter(phase__competition=competition)
    blockers = publishing.blockers(competition)
    return show(
        request,
        competition,
        "checklist",
        items=checklist(competition, blockers),
        blockers=blockers,
        unpublished=Unpublished(competition),
        pending=competition.teams.filter(status=Team.Status.PENDING).count(),
        approved=competition.teams.filter(status=Team.Status.APPROVED).count(),
        submissions=submissions.exclude(team__status=Team.Status.BASELINE).count(),
        address=request.build_absolute_uri(reverse("competitions:overview", args=[competition.slug])),
    )


@organizing
def publish(request: HttpRequest, competition: Competition) -> HttpResponse:
    # A draft may go public without its new files. An imported one does by default, to be as it was.
    earlier = Unpublished(competition, new_files=False)
    new_files = (
        bool(competition.published) or request.GET.get("new-files", "no" if earlier else "yes") == "yes"
    )
    unpublished = Unpublished(competition, new_files=new_files)
    form = PublishForm(posted(request))

    def publish_what_was_listed(data: dict[str, Any]) -> None:
        search = LeakSearch.of(competition)
        with transaction.atomic():
            lock(competition)
            if request.POST.get("listed") != Unpublished(competition, new_files=new_files).digest:
                raise ConflictError("The files have changed since you opened this page. Read the list again.")
            publishing.publish(competition, person(request), search, new_files=new_files, note=data["note"])

    if run_if_valid(form, publish_what_was_listed):
        return redirect_to(request, competition, "checklist", message="Published.")
    return show(
        request,
        competition,
        "publish",
        "checklist",
        form=form,
        unpublished=unpublished,
        carried={"listed": unpublished.digest},
        new_files=new_files,
        number=competition.releases.count() + 1,
        format=format_of(competition),
        optional_files=len(Unpublished(competition)) - len(earlier),
        blockers=publishing.blockers(competition, new_files=new_files),
        timeline=[PhaseInWords(phase) for phase in competition.phases.all()],
    )


@organizing
def settings(request: HttpRequest, competition: Competition) -> HttpResponse:
    # A form, or a change that is refused, leaves its values on the object.
    changed, actor = copy(competition), person(request)
    details = DetailsForm(posted(request, "details"), instance=copy(competition))
    rules = RulesForm(
        posted(request, "rules"),
        initial={"preset": competition.preset, **competition.numbers, **competition.choices},
    )
    format = format_of(competition)
    options = FormatOptionsForm(posted(request, "recordings"), format=format)
    if run_if_valid(details, lambda _: setup.change_competition(changed, actor, **details.edits)):
        return redirect_to(request, changed, "settings", message="The settings are saved.")
    if run_if_valid(rules, lambda _: recordings.change_rules(changed, actor, **rules.competition_fields())):
        return redirect_to(request, changed, "settings", message="The rules are saved.")
    if run_if_valid(
        options, lambda _: recordings.change_format_options(changed, actor, options.format_options())
    ):
        return redirect_to(request, changed, "settings", message="Saved. The recordings are read again.")
    privacy = PrivacyForm(posted(request, "privacy"), initial={"pseudonymise": competition.pseudonymise})
    if run_if_valid(
        privacy, lambda data: pseudonymising.set_pseudonymising(changed, actor, data["pseudonymise"])
    ):
        return redirect_to(request, changed, "settings", message="Saved. The public copies follow.")
    forms: dict[str, Any] = {
        "privacy": None if pseudonymising.is_settled(competition) and not privacy.is_bound else privacy,
        "format": format,
        "details": details,
        "rules": rules,
        "options": options if format.options else None,
    }
    return show(request, competition, "settings", words=rules_in_words(competition.rules), **forms)


@organizing
def delete(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = ConfirmationForm(posted(request))
    if run_if_valid(form, lambda _: delete_draft(competition)):
        messages.success(request, f"{competition} is deleted.")
        return redirect("competitions:home")
    return show(request, competition, "delete", "settings", form=form)


@organizing
def announcements(request: HttpRequest, competition: Competition) -> HttpResponse:
    form = AnnouncementForm(posted(request), instance=Announcement(competition=competition))
    if run_if_valid(form, lambda data: setup.announce(competition, person(request), **data)):
        return redirect_to(request, competition, "announcements", message="The announcement is posted.")
    page = paged(request, competition.announcements.all(), 20)
    return show(request, competition, "announcements", form=form, page=page)


@organizing
def withdraw_announcement(
    request: HttpRequest, competition: Competition, announcement_pk: int
) -> HttpResponse:
    announcement = get_object_or_404(competition.announcements, pk=announcement_pk)
    withdraw = withdraw_from_event if announcement.shared else setup.withdraw_announcement
    pages = "the pages of the event and all its tracks" if announcement.shared else "the competition's page"
    return confirmed(
        request,
        competition,
        "announcements",
        lambda: withdraw(announcement, person(request)),
        question=f"Withdraw the announcement “{announcement}”?",
        consequence=f"It leaves {pages}. Mail that has gone out cannot be called back.",
        label="Withdraw it",
        message="The announcement is withdrawn.",
    )


@organizing
@require_safe
def audit_log(request: HttpRequest, competition: Competition) -> HttpResponse:
    return show(request, competition, "audit", page=paged(request, competition.audit_log.all(), 100))

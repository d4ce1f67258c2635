"""What the organizers' views share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse, HttpResponseBase, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django.views.decorators.cache import never_cache

from posiboard.competitions.access import get_organized
from posiboard.competitions.models import Competition
from posiboard.core.forms import refusals_on
from posiboard.core.replies import redirect_page
from posiboard.organizer.forms.actions import ConfirmationForm
from posiboard.organizer.navigation import links_by_group
from posiboard.organizer.uploads import View
from posiboard.submissions.services.rescoring import needs_rescoring
from posiboard_scoring.errors import InputError


def organizing(view: View) -> View:
    """Lets only the competition's organizers through, and hands the view the competition for its slug."""

    @wraps(view)
    def checked(request: HttpRequest, slug: str, **route: Any) -> HttpResponseBase:
        return view(request, get_organized(request.user, slug), **route)

    return never_cache(login_required(checked))


def show(
    request: HttpRequest, competition: Competition, template: str, section: str = "", **context: Any
) -> HttpResponse:
    """Render a page of a section. The section defaults to the template's name."""
    context |= {
        "competition": competition,
        "tab": "organize",
        "section": section or template,
        "navigation": links_by_group(competition),
        "outdated": [phase for phase in competition.phases.all() if needs_rescoring(phase)],
    }
    return render(request, f"organizer/{template}.html", context)


def posted(request: HttpRequest, button: str = "") -> QueryDict | None:
    """The data for a form. On a page with several forms, each has a button of its own name."""
    return request.POST if request.method == "POST" and (not button or button in request.POST) else None


def run_if_valid(form: BaseForm, act: Callable[[dict[str, Any]], object]) -> bool:
    """Acts on the data of a valid form. A refusal goes on the form."""
    if form.is_valid():
        with refusals_on(form):
            act(form.cleaned_data)
    return form.is_valid()


@contextmanager
def reporting_outcome(request: HttpRequest, message: str) -> Iterator[None]:
    """For a single button: show on the next page that the action worked, or why it did not."""
    try:
        yield
    except InputError as error:
        messages.error(request, " ".join(error.messages))
    else:
        messages.success(request, message)


def redirect_to(
    request: HttpRequest, competition: Competition, route: str, *more: object, message: str = ""
) -> HttpResponse:
    if message:
        messages.success(request, message)
    url = reverse(f"organizer:{route}", args=[competition.slug, *more])
    return redirect_page(request, url)


def confirmed(
    request: HttpRequest,
    competition: Competition,
    section: str,
    act: Callable[[], object],
    *,
    question: str,
    consequence: str,
    label: str,
    message: str,
) -> HttpResponse:
    """A page that asks before it acts, and then leads back to its section."""
    form = ConfirmationForm(posted(request))
    if run_if_valid(form, lambda _: act()):
        return redirect_to(request, competition, section, message=message)
    back = reverse(f"organizer:{section}", args=[competition.slug])
    words = {"question": question, "consequence": consequence, "label": label}
    return show(request, competition, "confirm", section, form=form, back=back, **words)

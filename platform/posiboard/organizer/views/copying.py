"""Copy from last year."""

from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from posiboard.accounts.views import person
from posiboard.bundles.services.copying import copy_competition, in_year
from posiboard.core.forms import refusals_on
from posiboard.organizer.forms.events import CopyForm
from posiboard.organizer.views.common import posted, redirect_to
from posiboard.organizer.views.competition import require_right_to_create


@login_required
def page(request: HttpRequest) -> HttpResponse:
    require_right_to_create(request)
    organized = person(request).organized.all()
    if not (slug := request.GET.get("from")):
        return render(request, "organizer/copy.html", {"organized": organized.only("slug", "title")})
    original = get_object_or_404(organized, slug=slug)
    suggested = {"title": in_year(original.title, 1), "slug": in_year(original.slug, 1)}
    form = CopyForm(posted(request), initial=suggested)
    if form.is_valid():
        with refusals_on(form):
            competition = copy_competition(original, person(request), **form.cleaned_data)
            news = "The copy is a draft. Check its dates and texts, and add this year's data."
            return redirect_to(request, competition, "checklist", message=news)
    return render(request, "organizer/copy.html", {"form": form, "original": original})

"""The one-time link that creates the first organizer."""

from typing import cast

from allauth.account.utils import perform_login
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from posiboard.accounts.first_organizer import is_setup_secret
from posiboard.accounts.forms import FirstOrganizerForm
from posiboard.competitions.services.organizers import create_first_organizer
from posiboard.core.forms import refusals_on


def set_up(request: HttpRequest, secret: str) -> HttpResponse:
    if not is_setup_secret(secret):
        raise Http404
    form = FirstOrganizerForm(request.POST or None)
    if form.is_valid():
        with refusals_on(form):
            person = create_first_organizer(secret, **form.cleaned_data)
            messages.success(request, "You are this site's first organizer, and its operator.")
            return cast(HttpResponse, perform_login(request, person, redirect_url="/"))
    return render(request, "portal/set_up.html", {"form": form})

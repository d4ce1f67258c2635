"""The account's own pages. Sign-in, sign-up and two-factor are django-allauth's."""

from typing import cast

from allauth.account import views as allauth_views
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from posiboard.accounts import services
from posiboard.accounts.forms import NameForm, TokenForm
from posiboard.accounts.models import User
from posiboard.core.forms import refusals_on


def person(request: HttpRequest) -> User:
    """Behind `login_required`."""
    return cast(User, request.user)


@login_required
def profile(request: HttpRequest) -> HttpResponse:
    user = person(request)
    form = NameForm(request.POST or None, initial={"name": user.name})
    if form.is_valid():
        services.rename(user, form.cleaned_data["name"])
        messages.success(request, "Your name is saved.")
        return redirect("accounts:profile")
    context = {
        "form": form,
        "memberships": user.memberships.filter(left=None).select_related("team", "competition"),
        "has_orcid": bool(settings.SOCIALACCOUNT_PROVIDERS["orcid"]["APPS"]),
        "has_two_factor": is_mfa_enabled(user),
    }
    return render(request, "accounts/profile.html", context)


@never_cache
@login_required
def tokens(request: HttpRequest) -> HttpResponse:
    form, secret = TokenForm(request.POST or None), None
    if form.is_valid():
        with refusals_on(form):
            secret = services.issue_token(person(request), form.cleaned_data["label"])
            form = TokenForm()
    context = {
        "form": form,
        "secret": secret,
        "tokens": person(request).tokens.all(),
        "url": settings.SITE_URL,
    }
    return render(request, "accounts/tokens.html", context)


@require_POST
@login_required
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    services.revoke_token(person(request), pk)
    messages.success(request, "The token is revoked.")
    return redirect("accounts:tokens")


def forgotten_password(request: HttpRequest) -> HttpResponse:
    if settings.SENDS_MAIL:
        return cast(HttpResponse, allauth_views.password_reset(request))
    return render(request, "accounts/no_reset_by_mail.html")


@login_required
def change_address(request: HttpRequest) -> HttpResponse:
    if settings.SENDS_MAIL:
        return cast(HttpResponse, allauth_views.email(request))
    return render(request, "accounts/no_change_of_address.html")

"""How django-allauth behaves here."""

from typing import Any
from urllib.parse import urlencode

from allauth.account.adapter import DefaultAccountAdapter
from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from django.core.exceptions import ValidationError
from django.http import Http404, HttpRequest

from posiboard.accounts import limits
from posiboard.accounts.models import User
from posiboard.accounts.services import cancel_changes_of_address_to
from posiboard.core.jobs import mail_later
from posiboard.core.models import SiteProfile
from posiboard.core.rates import take_back


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    error_messages = DefaultAccountAdapter.error_messages | {
        "too_many_login_attempts": "Too many failed login attempts for this account. Try again in 5 minutes.",
        "rate_limited": "Too many attempts. Try again in 5 minutes.",
    }

    def authenticate(self, request: HttpRequest, **credentials: str) -> User | None:
        """Count the attempt as failed until it succeeds, so that parallel guesses cannot pass the limit."""
        email = credentials.get("email", "")
        limits.count(request, "sign-ins")
        failure = limits.count(request, "failed sign-ins", email)
        try:
            user: User | None = super().authenticate(request, **credentials)
        except ValidationError:
            # The account is locked, so no password was tried. Retrying must not lock out the whole network.
            take_back(failure)
            raise
        if user:
            limits.forgive_typos(request, email)
        return user

    def clean_email(self, email: str) -> str:
        """Runs before a sign-up, reset or change, so that nobody holds an address by merely asking for it."""
        cancel_changes_of_address_to(email)
        return email

    def get_email_confirmation_url(self, request: HttpRequest, emailconfirmation: Any) -> str:
        """The confirmation link carries the page to return to, so it works in any browser."""
        url: str = super().get_email_confirmation_url(request, emailconfirmation)
        going_to = request and get_next_redirect_url(request)
        return f"{url}?{urlencode({'next': going_to})}" if going_to else url

    def format_email_subject(self, subject: str) -> str:
        return f"{SiteProfile.load().name}: {subject}"

    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Queue the mail, so that a slow or broken mail server never fails a sign-up."""
        site = {"name": SiteProfile.load().name, "domain": self.request.get_host()}
        message = self.render_mail(template_prefix, email, {"email": email, "current_site": site, **context})
        mail_later([email], message.subject, message.body)


class SocialAccountAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_app(self, *arguments: Any, **options: Any) -> SocialApp:
        try:
            return super().get_app(*arguments, **options)
        except SocialApp.DoesNotExist:
            raise Http404("This site has no ORCID sign-in.") from None

    def populate_user(self, request: HttpRequest, sociallogin: SocialLogin, data: dict[str, str]) -> User:
        user: User = super().populate_user(request, sociallogin, data)
        name = " ".join(data[part] for part in ("first_name", "last_name") if data.get(part))
        user.name = name[: User._meta.get_field("name").max_length]
        return user

    def get_signup_form_initial_data(self, sociallogin: SocialLogin) -> dict[str, str]:
        return {**super().get_signup_form_initial_data(sociallogin), "name": sociallogin.user.name}

"""How django-allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from django.http import Http404

from posiboard.core.jobs import mail_later


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Through the job queue, so that a slow or broken mail server never fails a sign-up."""
        site = {"name": "Posiboard", "domain": self.request.get_host()}
        message = self.render_mail(template_prefix, email, {"email": email, "current_site": site, **context})
        mail_later([email], message.subject, message.body)


class SocialAccountAdapter(DefaultSocialAccountAdapter):  # type: ignore[misc]
    def get_app(self, *arguments: Any, **options: Any) -> SocialApp:
        try:
            return super().get_app(*arguments, **options)
        except SocialApp.DoesNotExist:
            raise Http404("This site has no ORCID sign-in.") from None

"""How django-allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter

from posiboard.core.jobs import mail_later


class AccountAdapter(DefaultAccountAdapter):  # type: ignore[misc]
    def send_mail(self, template_prefix: str, email: str, context: dict[str, Any]) -> None:
        """Through the job queue, so that a slow or broken mail server never fails a sign-up."""
        site = {"name": "Posiboard", "domain": self.request.get_host()}
        message = self.render_mail(template_prefix, email, {"email": email, "current_site": site, **context})
        mail_later([email], message.subject, message.body)

import logging
from collections.abc import Iterable
from smtplib import SMTPRecipientsRefused

from django.conf import settings
from django.core.mail import send_mail

from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job
from posiboard.core.refusals import UnavailableError

logger = logging.getLogger(__name__)


@job("mail", Lane.BULK)
def _mail(attempt: Attempt, address: str, subject: str, body: str) -> None:
    try:
        send_mail(subject, body, None, [address])
    except SMTPRecipientsRefused:
        raise
    except OSError as error:
        logger.error("the mail server failed: %s: %s", type(error).__name__, error)
        raise UnavailableError("The mail server is not taking mail.") from error


def mail_later(addresses: Iterable[str], subject: str, body: str) -> None:
    """Send each address a mail of its own, if the site has a mail server."""
    if settings.SENDS_MAIL:
        one_line = " ".join(subject.split())
        real = (address for address in addresses if not address.endswith(".invalid"))
        _mail.enqueue_all({"address": address, "subject": one_line, "body": body} for address in real)

"""What the forms of all pages share."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm

from posiboard_scoring.errors import InputError


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """Show a service's refusal on the form that called it, which keeps what was typed."""
    try:
        yield
    except InputError as error:
        for message in error.messages:
            form.add_error(None, message)

"""Gives the errors of Django REST framework the shape of all others: `{"errors": [...]}`."""

from typing import Any

from rest_framework.response import Response
from rest_framework.views import exception_handler


def handle_exception(exception: Exception, context: dict[str, Any]) -> Response | None:
    response = exception_handler(exception, context)
    if response is not None:
        response.data = {"errors": _messages(response.data)}
    return response


def _messages(detail: Any, field: str = "") -> list[str]:
    if isinstance(detail, dict):
        return [message for key, value in detail.items() for message in _messages(value, key)]
    if isinstance(detail, list):
        return [message for item in detail for message in _messages(item, field)]
    return [str(detail) if field in ("", "detail", "non_field_errors") else f"{field}: {detail}"]

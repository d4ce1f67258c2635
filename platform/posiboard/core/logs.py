"""What the log may say. A path can be a credential, and an exception's message can quote a landmark."""

import logging
import traceback
from typing import Any


class DiscreetFormatter(logging.Formatter):
    """Names a request by its route, and an exception by its type and where it was raised."""

    def formatMessage(self, record: logging.LogRecord) -> str:  # noqa: N802
        if request := getattr(record, "request", None):
            match = getattr(request, "resolver_match", None)
            route = f"/{match.route}" if match else "an address with no route"
            record.message = f"{getattr(record, 'status_code', 'a fault')} for {request.method} {route}"
        return super().formatMessage(record)

    def formatException(self, ei: Any) -> str:  # noqa: N802
        lines: list[str] = []
        error, seen = ei[1], set()
        while error is not None and id(error) not in seen:
            seen.add(id(error))
            frames = traceback.format_tb(error.__traceback__)
            lines[:0] = ["Traceback (most recent call last):\n", *frames, f"{type(error).__name__}\n"]
            error = error.__cause__ or error.__context__
        return "".join(lines).rstrip()

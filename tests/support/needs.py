"""What a test may need from the machine. Where it is missing the test is skipped, but in CI it fails."""

import os
import shutil

import pytest


def missing(reason):
    if os.environ.get("POSIBOARD_NO_SKIPS"):
        pytest.fail(reason)
    pytest.skip(reason)


def program(*names):
    """The path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or missing(f"{names[0]} is not installed")

import gc
import io
import logging
import os
import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.needs import missing

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

#: The tests in these files start a browser or a server, crawl every route, or run particle filters.
_SLOW = re.compile(
    r"^tests/(production|end_to_end)/"
    r"|(in_a_browser|real_site|test_screens|test_tutorial|without_posix"
    r"|every_route|every_form|fixed_queries|odd_input|hfts_and_multisensor|paper_methods)\.py$"
)


def pytest_configure():
    # The tests start hundreds of commands, and each would compile the project anew.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_collection_finish():
    # Otherwise every full collection walks through all modules and all tests.
    gc.freeze()
    gc.set_threshold(20_000)


def pytest_itemcollected(item):
    if _SLOW.search(item.nodeid.partition("::")[0]):
        item.add_marker("slow")


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("POSIBOARD_REFERENCE_DATA") or missing("POSIBOARD_REFERENCE_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def museum(reference_data, tmp_path_factory):
    """The museum bundle, unpacked."""
    folder = tmp_path_factory.mktemp("museum")
    with zipfile.ZipFile(reference_data / "museum.zip") as archive:
        archive.extractall(folder)
    return next(folder.rglob("competition.toml")).parent


@pytest.fixture
def log():
    """What the site's own handler writes, which is less than `caplog` sees."""
    (handler,) = (each for each in logging.root.handlers if each.name == "console")
    stream = handler.setStream(written := io.StringIO())
    yield written
    handler.stream = stream

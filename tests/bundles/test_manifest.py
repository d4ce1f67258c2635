from datetime import UTC, datetime

import pytest

from posiboard.bundles.manifest import read_manifest
from posiboard_scoring.errors import InputError
from tests.support.running import BUNDLE_TOML

CLEAN = BUNDLE_TOML.replace("Made-up walks", "Promenades inventées")


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("2020-01-01T00:00:00Z", '"2020-01-01 02:00+02:00"').encode(),
        CLEAN.replace('"live"', '"Live"').encode(),
    ],
    ids=["clean", "notepad", "old mac", "powershell", "windows-1252", "quoted time", "capital"],
)
def test_a_manifest_reads_the_same_however_it_was_saved(data):
    described = read_manifest(data)
    assert described.competition["title"] == "Promenades inventées"
    assert described.phases == [
        {"slug": "final", "kind": "final", "results": "live", "opens": datetime(2020, 1, 1, tzinfo=UTC)}
    ]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("results", "result", "The key result is unknown. Did you mean results?"),
        ('slug = "walks"', "colour = 1", "The key slug is missing.\n.*The key colour is unknown"),
        ("00:00:00Z", "00:00:00", "opens must be a time with its offset"),
        ("T00:00:00Z", "", "opens must be a time with its offset"),
        ('"live"', '"public"', "results must be one of sealed, live, not 'public'"),
        ('results = "live"', "tries = true", "tries must be a whole number"),
        ('results = "live"', 'rules = "ipin2023"', "belongs above the first line in brackets"),
        ("[[phases]]", "[phases]", "double brackets"),
        ('"walks"', "\u201cwalks\u201d", "line 1.*straight"),
    ],
)
def test_a_fault_is_named(old, new, cause):
    with pytest.raises(InputError, match=f"competition.toml: .*{cause}"):
        read_manifest(CLEAN.replace(old, new).encode())

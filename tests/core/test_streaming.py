import io
import zipfile
import zlib
from types import SimpleNamespace

import pytest

from posiboard.core.storage import store
from posiboard.core.streaming import Stored, chunks, file_response, zip_parts

WHOLE = b"0123456789abcdef"


@pytest.fixture
def parts():
    return [WHOLE[:3], Stored(store("tests", WHOLE[3:12]), 9), b"", WHOLE[12:]]


def test_every_range_of_the_parts_is_that_range_of_the_whole(parts):
    for start in range(len(WHOLE)):
        for end in range(start, len(WHOLE) + 1):
            assert b"".join(chunks(parts, start, end)) == WHOLE[start:end]


@pytest.mark.parametrize(
    ("headers", "status", "body"),
    [
        ({}, 200, WHOLE),
        ({"Range": "bytes=5-"}, 206, WHOLE[5:]),
        ({"Range": "bytes=0-0"}, 206, WHOLE[:1]),
        ({"Range": "bytes=10-999"}, 206, WHOLE[10:]),
        ({"Range": "bytes=-4"}, 206, WHOLE[-4:]),
        ({"Range": "bytes=5-", "If-Range": '"sum"'}, 206, WHOLE[5:]),
        ({"Range": "bytes=5-", "If-Range": '"an older sum"'}, 200, WHOLE),
        ({"Range": "lines=1-2"}, 200, WHOLE),
        ({"Range": "bytes=16-"}, 416, b""),
        ({"If-None-Match": '"sum"'}, 304, b""),
    ],
)
def test_a_download_resumes(rf, parts, headers, status, body):
    response = file_response(rf.get("/", headers=headers), parts, "walk.txt", "sum")
    assert (response.status_code, response.getvalue()) == (status, body)


def test_a_page_is_never_served_as_one(rf):
    response = file_response(rf.get("/"), [b"<script>"], 'a"b.html', "sum")
    assert response["Content-Type"] == "application/octet-stream"
    assert response["Content-Disposition"] == r'attachment; filename="a\"b.html"'


def test_a_zip_laid_out_from_checksums_opens():
    files = {"training/één.txt": WHOLE, "empty": b""}
    members = [
        SimpleNamespace(path=path, content=Stored(store("tests", data), len(data)), crc32=zlib.crc32(data))
        for path, data in files.items()
    ]
    parts = zip_parts(members)
    with zipfile.ZipFile(io.BytesIO(b"".join(chunks(parts, 0, sum(map(len, parts)))))) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == files

"""Files to upload, and those that the site has stored."""

import io

from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

TRUTH_CSV = b"4.000,7.654400000,45.123500000,02,001\n9.000,7.654500000,45.123500000,02,002\n"


def upload(name, data):
    return SimpleUploadedFile(name, data)


def png():
    content = io.BytesIO()
    Image.new("L", (40, 30), 255).save(content, "PNG")
    return content.getvalue()


def stored_files():
    return {path for path in (settings.DATA_DIR / "files").rglob("*") if path.is_file()}

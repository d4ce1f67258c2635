"""Changing a competition's published files, and reading what it hands out."""

import io
import zipfile

from PIL import Image

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import import_bundle
from posiboard.datasets.files import members_of
from posiboard.datasets.services import extras
from posiboard.datasets.services.replacing import receive_replacement
from posiboard_scoring.floormap import Calibration
from tests.support.site import incoming, run_jobs
from tests.support.walks import position


def named(competition, original_name):
    return competition.logfiles.get(original_name=original_name, replaces="")


def replace(logfile, data, name="mended.txt", **options):
    receive_replacement(logfile, None, [incoming(name, data)], **options)
    run_jobs()


def add_map(competition, floor, metres_per_pixel=2, shade=255):
    image, name = io.BytesIO(), f"floor{floor}.png"
    Image.new("L", (40, 40), shade).save(image, "PNG")
    placing = Calibration(name, floor, 10, *position(1, 0), 0, metres_per_pixel)
    extras.add_floor_plan(competition, None, placing, incoming(name, image.getvalue()))


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def exported_and_imported(competition, *, with_history=True, **options):
    export_bundle(competition, bundle := io.BytesIO())
    with members_of(incoming("bundle.zip", bundle.getvalue())) as files:
        kept = [each for each in files if with_history or not each.name.startswith("export/")]
        return import_bundle(kept, None, slug="copy", **options)

import shutil

import numpy as np
import pytest
from django.contrib.auth.models import AnonymousUser

from posiboard.bundles.exporting import export_bundle
from posiboard.bundles.services.importing import bundle_at, import_bundle
from posiboard.competitions.services import setup
from posiboard.datasets.figure_plans import FigurePlans, visible_plans
from posiboard.datasets.plans import floor_map
from posiboard.datasets.services import extras
from posiboard.datasets.services.publishing import publish
from posiboard.organizer.services import delete_draft
from posiboard_scoring.errors import InputError
from posiboard_scoring.floormap import Calibration, read_floor_maps
from tests.support.desk import Desk
from tests.support.estimates import zipped
from tests.support.files import png, stored_files, upload
from tests.support.plans import SHOP, plan_files
from tests.support.site import incoming, make_phase, make_user, organizer_of

pytestmark = pytest.mark.django_db
TWO_SITES = plan_files("east/F2") | plan_files("west/F2")


@pytest.fixture
def local():
    """A draft in local metres."""
    competition = setup.create_competition(make_user(), slug="mall", title="Mall", preset="microsoft2021")
    return Desk(setup.add_phase(competition, None, slug="final", kind="final", opens="2020-01-01T00:00:00Z"))


def downloaded_maps(client, slug, folder):
    folder.mkdir()
    (folder / "data.zip").write_bytes(client.get(f"/competitions/{slug}/data.zip").getvalue())
    shutil.unpack_archive(folder / "data.zip", folder)
    return read_floor_maps(folder / "maps")


def add_map(competition, rotation):
    placing = Calibration("plan.png", 1, 10, 45.1, 7.6, rotation, 0.5)
    extras.add_floor_plan(competition, None, placing, incoming("plan.png", png()))


def test_a_published_map_stays_until_its_successor_is_published(client, tmp_path):
    phase = make_phase()
    competition = phase.competition
    add_map(competition, 1)
    publish(competition, None)
    add_map(competition, 2)
    add_map(competition, 3)

    def rotations(viewer):
        return [each.calibration.rotation for each in FigurePlans(viewer, competition).maps]

    assert (rotations(AnonymousUser()), rotations(organizer_of(phase))) == ([1], [3])
    assert downloaded_maps(client, "walks", tmp_path / "before")[0].calibration.rotation == 1
    assert "Replaced when you next publish" in Desk(phase).read("extras")
    publish(competition, None)
    assert (rotations(AnonymousUser()), competition.floor_plans.get().name) == ([3], "plan.png")


def test_plan_folders_are_stored_downloaded_exported_and_imported_as_they_came(local, client, tmp_path):
    assert "Site west, floor 1" in local.post(
        "extras", maps="yes", uploads=[upload("a.zip", zipped(TWO_SITES))]
    )
    publish(local.competition, None)
    with (tmp_path / "export.zip").open("wb") as target:
        export_bundle(local.competition, target)
    shutil.unpack_archive(tmp_path / "export.zip", tmp_path / "plain")
    shutil.rmtree(tmp_path / "plain" / "export")
    for slug, source in (("copy", "export.zip"), ("plain", "plain")):
        with bundle_at(tmp_path / source) as files:
            import_bundle(files, None, slug=slug, publish=True)
    for slug in ("mall", "copy", "plain"):
        assert {path: client.get(f"/files/{slug}/maps/{path}").getvalue() for path in TWO_SITES} == TWO_SITES
    east, west = map(floor_map, visible_plans(AnonymousUser(), local.competition))
    assert [east, west] == downloaded_maps(client, "copy", tmp_path / "downloaded")
    assert (east.calibration.site, west.calibration.site) == ("east", "west")
    assert np.array(west.shapes.shops) == pytest.approx(np.array([SHOP]), abs=1e-6)


def test_a_plan_without_its_folders_is_refused(local):
    files = [upload(path.rpartition("/")[2], data) for path, data in plan_files().items()]
    assert "Give it as SITE/FLOOR/" in local.post("extras", maps="yes", uploads=files)


def test_plans_leave_no_file_behind(local, django_capture_on_commit_callbacks):
    before = stored_files()
    with django_capture_on_commit_callbacks(execute=True):
        for _ in range(2):
            extras.receive_floor_plans(local.competition, None, [incoming("a.zip", zipped(TWO_SITES))])
        extras.remove_extra(local.competition.floor_plans.first(), None)
        delete_draft(local.competition)
    assert stored_files() == before


def test_a_map_in_local_metres_is_typed_or_comes_with_a_cal_file(local, client, tmp_path):
    placing = {"building": 0, "x": 1000, "y": -250, "rotation": 0, "metres_per_pixel": 0.5}
    local.post("extras", typed="yes", image=upload("a.png", png()), floor=0, **placing)
    cal = upload("b.cal", b"b.png\n1\n0\n1000\n-250\n0\n0.5")
    local.post("extras", maps="yes", uploads=[upload("b.png", png()), cal])
    publish(local.competition, None)
    corners = [each.position_at(0, 0) for each in downloaded_maps(client, "mall", tmp_path / "downloaded")]
    assert corners == [(990, -242.5)] * 2


def test_a_map_in_other_coordinates_than_the_rules_is_refused(local):
    competition = local.competition
    with pytest.raises(InputError, match="in WGS84 degrees, but the rules are in local metres"):
        add_map(competition, 0)
    extras.receive_floor_plans(competition, None, [incoming("a.zip", zipped(plan_files()))])
    with pytest.raises(InputError, match="Remove the logfiles and maps before you change the coordinates"):
        setup.change_competition(competition, None, preset="ipin2016")

"""The list of known access points and beacons."""

import io
import zipfile

import pytest
from django.test import Client
from django.urls import reverse

from posiboard.bundles.services.importing import import_bundle
from posiboard.competitions.services.setup import create_competition
from posiboard.core.storage import read_stored
from posiboard.datasets.services.pseudonymising import set_pseudonymising
from posiboard.datasets.services.publishing import publish
from posiboard.datasets.services.recordings import change_rules
from posiboard.datasets.services.transmitters import receive_transmitters
from posiboard_scoring.errors import InputError
from posiboard_scoring.pseudonyms import Pseudonyms
from posiboard_scoring.reading.transmitters import Transmitter, read_transmitters
from posiboard_scoring.rules import IPIN2016
from tests.support.desk import Desk
from tests.support.formats import SAMPLES
from tests.support.site import incoming, make_phase, run_jobs
from tests.support.walks import position

ADDRESS = "A4-2B-B0-C9-17-5E"
HEADER = "BSSID,Lat,Lon,floor,owner\n"


def listed(*place, address=ADDRESS):
    latitude, longitude = place or position(5, 30)
    return incoming("list.csv", f"{HEADER}{address},{latitude},{longitude},1,Flat 3B\n".encode())


def published(competition):
    data = (
        Client().get(reverse("datasets:file", args=[competition.slug, "other/transmitters.csv"])).getvalue()
    )
    return read_transmitters(data, "transmitters.csv").items


@pytest.fixture
def desk(db):
    return Desk(make_phase(published=False))


def test_the_museums_beacons_are_read_as_they_are(reference_data):
    found = read_transmitters((reference_data / "survey/BLE_Locations.csv").read_bytes(), "list", IPIN2016)
    assert [each.floor for each in found.items] == [0, 0, -2, -2, -2, -2]
    assert found.items[0] == Transmitter({"id": "BLE1"}, 11.1112051602244, 49.4612903284181, 0)
    assert read_transmitters(found.as_csv(), "again") == found


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("lat,lon,floor\n45.1,7.6,0", "no column that identifies"),
        ("A,45.1,7.6,0", "needs a header"),
        ("mac,x,y,floor\na42bb0c9175e,1,2,0", "competition's are in WGS84"),
        ("mac,lat,lon,floor\n1.12E+10,45.1,7.6,0", "line 2.*not twelve hexadecimal digits"),
        ("minor,lat,lon,floor\n70000,45.1,7.6,0", "0 to 65535"),
        ("id,lat,lon,floor\n=A1,45.1,7.6,0", "formula"),
        ("id,lat,lon,floor\n,45.1,7.6,0", "no identifier"),
        ("id,lat,lon,floor\nA,0,0,0", "not filled in"),
        ("id,lat,lon,floor\nA,45.1,7.6,0\nB,,,\nC,45.1,7.6,0", "line 3.*no position"),
        ("id,lat,lon,floor\nA,45.1,7.6,0\nBLE2,,,", "line 3.*no position"),
        (f"mac,lat,lon,floor\n{ADDRESS},45.1,7.6,0\na42bb0c9175e,45.2,7.6,0", "line 3.*on line 2 already"),
    ],
)
def test_a_faulty_list_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_transmitters(text.encode(), "list.csv", IPIN2016)


def test_it_is_published_with_the_pseudonyms_of_the_logfiles_and_without_other_columns(desk):
    for address in ("02:00:00:00:00:01", ADDRESS):
        receive_transmitters(desk.competition, None, listed(address=address))
    set_pseudonymising(desk.competition, None, True)
    run_jobs()
    publish(desk.competition, None)
    new = Pseudonyms(desk.competition.pseudonym_key).address(ADDRESS.encode()).decode()
    assert published(desk.competition) == [Transmitter({"mac": new}, *position(5, 30)[::-1], 1)]
    public, own = (
        client.get(reverse(route, args=["walks"])).text
        for client, route in (
            (Client(), "datasets:transmitters-figure"),
            (desk.client, "organizer:transmitters-figure"),
        )
    )
    assert (new in public, ADDRESS in public, ADDRESS in own) == (True, False, True)


def test_a_new_list_takes_the_published_ones_place_at_the_next_publishing(desk):
    for address in (ADDRESS, "02:00:00:00:00:01"):
        receive_transmitters(desk.competition, None, listed(address=address))
        if address != ADDRESS:
            assert list(map(str, published(desk.competition))) == [ADDRESS]
        publish(desk.competition, None)
        assert list(map(str, published(desk.competition))) == [address]
    assert desk.competition.attachments.count() == 1


def test_its_map_is_not_public_before_it_is(desk):
    publish(desk.competition, None)
    receive_transmitters(desk.competition, None, listed())
    assert Client().get(reverse("datasets:transmitters-figure", args=["walks"])).status_code == 404


@pytest.mark.parametrize(
    ("place", "cause"),
    [
        (position(1, 7), "hidden landmark"),
        (position(5, 30)[::-1], "swapped"),
        ((40.3, -3.5), "km from the nearest"),
    ],
)
def test_a_list_that_gives_a_landmark_away_or_lies_elsewhere_is_refused(desk, place, cause):
    with pytest.raises(InputError, match=cause):
        receive_transmitters(desk.competition, None, listed(*place))
    assert not desk.competition.attachments.exists()


@pytest.mark.parametrize("path", ["transmitters.csv", "BLE_Locations.csv", "transmitters/ours.csv"])
def test_a_bundle_in_local_metres_brings_its_list(db, path):
    competition = SAMPLES["microsoft"].imported(more={path: b"major;minor;x;y;floor\n7;9;0;1,5;3\n"})
    assert published(competition) == [Transmitter({"major": "7", "minor": "9"}, 0, 1.5, 3)]


@pytest.mark.parametrize("left_out", ["nothing/", "export/"])
def test_it_moves_with_an_export_and_is_pseudonymised_once(desk, left_out):
    set_pseudonymising(desk.competition, None, True)
    receive_transmitters(desk.competition, None, listed())
    run_jobs()
    publish(desk.competition, None)
    with zipfile.ZipFile(io.BytesIO(desk.export())) as archive:
        files = [
            incoming(name, archive.read(name)) for name in archive.namelist() if not name.startswith(left_out)
        ]
    assert published(import_bundle(files, None, slug="moved", publish=True)) == published(desk.competition)


def test_it_follows_a_change_of_format_and_holds_the_coordinates(db):
    competition = create_competition(
        None, slug="new", title="New", pseudonymise=True, choices={"format": "other"}
    )
    assert ADDRESS.encode() in read_stored(receive_transmitters(competition, None, listed()).key)
    change_rules(competition, None, choices={})
    assert ADDRESS.encode() not in read_stored(competition.attachments.get().key)
    with pytest.raises(InputError, match="cannot be converted"):
        change_rules(competition, None, choices={"coordinates": "local"})

"""What a release has stored must open in every later one."""

import struct

import pytest
from django.core.management import call_command

from posiboard.submissions.packing import unpack_errors, unpack_tracks


@pytest.mark.django_db
def test_every_change_to_a_model_has_its_migration():
    call_command("makemigrations", "--check", "--dry-run", verbosity=0)


def test_tracks_open_as_they_were_first_packed():
    layout = b'{"a":{"time":["<f8",1],"latitude":["<f8",1],"longitude":["<f8",1],"floor":["<i8",1]}}\n'
    track = unpack_tracks(layout + struct.pack("<dddq", 0.5, 45.1, 7.6, -2))["a"]
    assert [*track.time, *track.latitude, *track.longitude, *track.floor, track.building] == [
        0.5,
        45.1,
        7.6,
        -2,
        None,
    ]


def test_point_errors_open_as_they_were_first_packed():
    layout = b'{"a":{"error":["<f8",1],"distance":["<f8",1],'
    layout += b'"floor_offset":["<i8",1],"building_hit":["|b1",1]}}\n'
    points = unpack_errors(layout + struct.pack("<ddq?", 17.0, 2.0, 1, True))["a"]
    assert (points.mean, points.mean_distance, points.floor_hit_rate, *points.building_hit) == (
        17,
        2,
        0,
        True,
    )

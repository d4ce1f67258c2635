import numpy as np
import pytest

from posiboard_scoring.checks.copies import Copy, find_copies
from posiboard_scoring.checks.plausibility import (
    landmark_doubts,
    landmark_faults,
    may_have_faults,
    shared_positions,
)
from posiboard_scoring.checks.positions_in_text import HiddenPositions, PositionSearch
from posiboard_scoring.coordinates import LOCAL, WGS84
from posiboard_scoring.public_site import Span
from posiboard_scoring.track import Track

METRE = 1 / 111_200


def walk(**changes):
    columns = {"time": [10, 20, 30], "latitude": [47, 47 + 12 * METRE, 47], "longitude": 8, "floor": 0}
    return Track.of(**columns | changes)


def landmark_findings(landmarks, span):
    return landmark_faults(landmarks) + landmark_doubts(landmarks, span)


def test_an_ordinary_walk_has_no_findings():
    assert landmark_findings(walk(floor=[0, 1, 1]), Span(0, 29.5)) == []
    assert landmark_findings(walk()[:0], None) == []


@pytest.mark.parametrize(
    ("changes", "finding"),
    [
        ({"time": [10, 20, 50]}, "Landmarks outside the recording (0.0 s to 40.0 s): at 50.000 s."),
        ({"time": [10, 20, 20]}, "More than one landmark at the same time: at 20.000 s."),
        ({"latitude": [47, 47, 47 + 80 * METRE]}, "could walk: 80 m between 20.000 s and 30.000 s."),
        ({"floor": [0, 0, 20]}, "could walk: floor 0 to 20 between 20.000 s and 30.000 s."),
        ({"latitude": [47, 8, 47], "longitude": [8, 47, 8]}, "look swapped: at 20.000 s."),
        ({"latitude": 139.7, "longitude": 35.7}, "look swapped: at 10.000 s; at 20.000 s; at 30.000 s."),
        ({"latitude": [47, 47, 4700]}, "not latitude and longitude in WGS84 degrees: at 30.000 s."),
    ],
)
def test_a_fault_is_named_once(changes, finding):
    (found,) = landmark_findings(walk(**changes), Span(0, 40))
    assert found.endswith(finding)


def test_a_shared_position_is_within_ten_centimetres_on_the_same_floor():
    hidden = Track.of([1, 2, 3, 4], [47, 47, 47 + METRE, 47], [8, 8, 8, 8.0001], [0, 1, 0, 0])
    public = [hidden[:0], Track.of([9], 47 + 0.05 * METRE, 8, 0)]
    assert shared_positions([hidden], public)[0].tolist() == [True, False, False, False]


def test_only_a_jump_that_no_vehicle_makes_is_a_fault():
    assert landmark_faults(walk(latitude=[47, 47, 47 + 900 * METRE])) == []
    (fault,) = landmark_faults(walk(latitude=[47, 47, 47.1]))
    assert fault == "Jumps that no one could travel: 11,117 m between 20.000 s and 30.000 s."
    assert landmark_faults(walk(latitude=[47, 47, 47.1]), is_walk=False) == []


def test_metres_are_judged_as_metres_and_their_origin_is_a_place():
    assert landmark_findings(Track.of_xy([0, 10, 20], [0, 12, 12], [0, 0, 14]), None) == []
    assert "80 m" in landmark_doubts(Track.of_xy([0, 10], [400, 480], 250), None)[0]
    assert "not filled in" in landmark_faults(Track.of([5], 0, 0))[0]


@pytest.mark.parametrize(("kind", "metre"), [(WGS84, METRE), (LOCAL, 1)])
def test_the_quick_look_clears_ordinary_walks_and_none_with_a_fault(kind, metre):
    luck, tracks = np.random.default_rng(0), []
    for count in luck.integers(1, 6, 500):
        start = luck.choice([0, 8, 47, 89.99, 120, 1e9], 2, p=[0.1, 0.35, 0.35, 0.1, 0.05, 0.05])
        x, y = start[:, None] + luck.normal(0, luck.choice([0, 10, 300, 1e3, 1e5]) * metre, (2, count))
        tracks.append(Track.of_xy(np.arange(count) / 10, x, y, coordinates=kind))
    doubts, faults = may_have_faults(tracks), np.array([bool(landmark_faults(each)) for each in tracks])
    assert faults.sum() > 100
    assert doubts[faults].all()
    assert not may_have_faults([walk(), walk(floor=[0, 1, 1])]).any()


@pytest.mark.filterwarnings("error")
def test_absurd_times_are_checked_like_any_others_and_overflow_nothing():
    absurd = walk(
        time=[-1.7e308, 1e307, 1.7e308], longitude=8.1234567, latitude=47.7654321 + np.arange(3) / 1e4
    )
    assert [each.partition(" (")[0] for each in landmark_findings(absurd, Span(0, 40))] == [
        "Landmarks outside the recording"
    ]
    assert find_copies({"a": absurd}, {"b": absurd})[0] == Copy("a", "b")
    search = PositionSearch(HiddenPositions([absurd], []))
    search.read("47.7654321, 8.1234567")
    assert search.found_position

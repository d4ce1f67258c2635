from dataclasses import replace

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt
from scipy.spatial import KDTree

from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.simulator.building import Building
from posiboard_baselines.simulator.bundle import Scenario, simulate_bundle
from posiboard_baselines.simulator.campus import FRAME
from posiboard_scoring.floormap import read_floor_maps

TWO_ROOMS = Building(["rr", "E."], widths=[4, 4], depths=[4, 2], floors=2)


def in_metres(tracks):
    return {name: LocalTrack.from_track(track, FRAME) for name, track in tracks.items()}


@pytest.mark.parametrize(("seed", "buildings"), [(0, 3), (1, 2), (2, 5)])
def test_walks_keep_off_the_walls_of_the_plans_as_calibrated(tmp_path, seed, buildings):
    scenario = Scenario(seed, buildings, floors=2, walk_seconds=300, inertial_rate=0)
    paths = simulate_bundle(tmp_path, scenario).paths.values()
    for plan in read_floor_maps(tmp_path / "maps"):
        clearance = distance_transform_edt(np.asarray(plan.image()) > 128) * plan.calibration.metres_per_pixel
        on_floor = [path[path.floor == plan.calibration.floor] for path in paths]
        x, y = np.hstack([plan.to_pixels(path.latitude, path.longitude) for path in on_floor])
        on_plan = (x >= 0) & (x < plan.width) & (y >= 0) & (y < plan.height)
        assert on_plan.sum() > 1000
        assert clearance[y[on_plan].astype(int), x[on_plan].astype(int)].min() > 0.15
        assert plan.calibration.rotation % 90


def test_training_walks_go_straight_from_landmark_to_landmark(simulated):
    landmarks = in_metres(simulated.landmarks)
    for name, path in in_metres(simulated.paths_of("training")).items():
        assert np.hypot(*(landmarks[name].at(path.time).xy - path.xy).T).max() < 0.5


def test_landmarks_lie_on_the_path(simulated):
    paths = in_metres(simulated.paths)
    for name, landmarks in in_metres(simulated.landmarks_of("evaluation")).items():
        there = paths[name].at(landmarks.time)
        assert there.xy == pytest.approx(landmarks.xy, abs=0.02)
        assert there.floor.tolist() == landmarks.floor.tolist()


def test_training_covers_nearly_everywhere_that_evaluation_walks_go(simulated):
    def points(role):
        track = LocalTrack.pool(in_metres(simulated.paths_of(role)).values())
        return np.column_stack([track.xy, 100 * track.floor])

    distances, _ = KDTree(points("training")).query(points("evaluation"))
    assert np.mean(distances < 3) > 0.75
    assert distances.max() < 15


def test_evaluation_walks_stop_and_change_floor_and_building_at_a_walking_pace(simulated):
    paths = in_metres(simulated.paths_of("evaluation")).values()
    speeds = np.concatenate([np.hypot(*np.diff(path.xy[50:-50], axis=0).T) * 10 for path in paths])
    assert speeds.max() < 1.5
    assert 1 < np.median(speeds) < 1.4
    assert 0.03 < np.mean(speeds < 0.05) < 0.3
    assert all(len(set(path.floor)) > 1 and np.abs(np.diff(path.floor)).max() == 1 for path in paths)
    crossings = np.concatenate([path.floor[1:][np.diff(path.building) != 0] for path in paths])
    assert set(crossings) == {0}


def test_walls_are_counted_between_points_however_the_building_is_turned():
    turned = replace(TWO_ROOMS, centre=(30, -20), angle=2.0)
    in_left_room, in_corridor = [-2, 1], [-2, -2]
    others = turned.to_site(np.array([[-1, 2], [2, 1], [10, 1], [1, -2.5], [-2, -10]]))
    counts = turned.walls_between(turned.to_site(np.array([in_left_room, in_corridor])), others)
    assert counts.tolist() == [[0, 1, 2, 1, 2], [1, 2, 2, 0, 1]]


def test_only_the_ground_floor_has_a_door_to_the_outside():
    def length(floor):
        return np.abs(np.diff(TWO_ROOMS.walls(floor), axis=1)).sum()

    outline, partitions, door = 28, 12, 1.3
    assert length(1) == pytest.approx(outline + partitions - 2 * door)
    assert length(0) == pytest.approx(length(1) - door)

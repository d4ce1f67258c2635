import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist

from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.radio.distances import GAINS, distinctness, majority, nearest_scans, strengths
from posiboard_baselines.radio.ensemble import STRONGEST, hyperbolic, k_filtered
from posiboard_baselines.radio.neighbours import nearest_surveyed
from posiboard_baselines.radio.path_loss import PathLoss, Squares
from posiboard_baselines.radio.radio_map import RadioMap, build_radio_map
from posiboard_baselines.radio.scans import read_scans
from posiboard_baselines.series import geometric_median, smoothed
from posiboard_baselines.task import Recording, TrainingWalk
from posiboard_scoring.logfile.reader import read_logfile

A, B = "02:00:00:00:00:0a", "02:00:00:00:00:0b"


def recording(*lines):
    logfile = read_logfile("\n".join(lines).encode())
    return Recording("walk", (logfile.span.start, logfile.span.end), logfile.__getitem__)


def wifi(time, bssid, rss):
    return f"WIFI;{time:.3f};{time + 100:.3f};net;{bssid};2412;{rss}"


def random_readings(scans, transmitters, seed=0):
    generator = np.random.default_rng(seed)
    rss = generator.uniform(-95, -40, (scans, transmitters))
    return np.where(generator.random(rss.shape) < 0.3, np.nan, rss).astype(np.float32)


def test_lines_that_arrive_together_are_one_scan():
    scans = read_scans(recording(wifi(1, B, -60), wifi(1.002, A, -50), wifi(5, A.upper(), -70)))
    assert list(scans.transmitters) == [A, B]
    np.testing.assert_allclose(scans.time, [1.001, 5])
    np.testing.assert_array_equal(scans.rss, [[-50, -60], [-70, np.nan]])


def test_strengths_that_a_phone_could_not_measure_are_left_out():
    scans = read_scans(recording(wifi(1, A, -50), wifi(1, B, 127), wifi(5, A, 0)))
    np.testing.assert_array_equal(scans.rss, [[-50]])


def test_beacons_are_averaged_over_windows_and_need_no_address():
    lines = ["BLE4;0.200;1;7;-70", "BLE4;0.900;1;8;-90", "BLE4;1.500;1;7;-80", "BLE4;2.500;1;8;-60"]
    np.testing.assert_array_equal(read_scans(recording(*lines), "BLE4").rss, [[-75, -90], [np.nan, -60]])


def test_training_scans_are_placed_between_landmarks_and_not_long_outside_them():
    logfile = recording(wifi(1, B, -40), wifi(12, A, -50), wifi(18, A, -60), wifi(40, A, -70))
    landmarks = LocalTrack(
        np.array([10.0, 20]), np.array([[0.0, 0], [10, 20]]), np.array([0, 1]), np.array([5, 5])
    )
    radio_map = build_radio_map([TrainingWalk(logfile, landmarks)])
    assert list(radio_map.transmitters) == [A]
    np.testing.assert_allclose(radio_map.places.xy, [[2, 4], [8, 16]])
    np.testing.assert_array_equal(radio_map.places.floor, [0, 1])


def test_the_nearest_scans_are_those_of_scipys_bray_curtis_distance_at_the_best_gain():
    rss, reference = random_readings(5, 20), random_readings(50, 20, seed=1)
    known = strengths(reference) ** 2
    expected = np.min([cdist(strengths(rss + gain) ** 2, known, "braycurtis") for gain in GAINS], axis=0)
    np.testing.assert_array_equal(nearest_scans(rss, reference, 4), expected.argsort(axis=1)[:, :4])


def test_a_tied_vote_goes_to_the_nearest_neighbour():
    assert majority(np.array([[3, 1, 1, 3], [2, 0, 0, 1]])).tolist() == [3, 0]


def test_a_floor_that_nobody_surveyed_borrows_the_nearest_of_its_own_building():
    surveyed = np.array([[10, 0], [10, 3], [20, 2]])
    assert nearest_surveyed([(10, 0), (10, 2), (20, 0)], surveyed).tolist() == [0, 1, 2]


def test_hyperbolic_features_do_not_change_with_a_phones_gain():
    rss = random_readings(5, 20)
    np.testing.assert_allclose(hyperbolic(rss + 7), hyperbolic(rss), atol=1e-4)


def test_k_filtering_keeps_the_strongest():
    rss = random_readings(1, 40)
    kept = k_filtered(rss)
    assert sorted(kept[~np.isnan(kept)]) == sorted(rss[~np.isnan(rss)])[-STRONGEST:]


def test_an_access_point_is_found_where_nobody_walked():
    generator = np.random.default_rng(0)
    xy, floor = generator.uniform(-30, 30, (900, 2)), generator.integers(0, 3, 900)
    apart = np.hypot(*(xy - [8, -5]).T)
    xy, floor, apart = xy[apart > 6], floor[apart > 6], apart[apart > 6]
    rss = -35 - 30 * np.log10(apart) - 12 * np.abs(floor - 1) + generator.normal(0, 3, len(xy))
    rss = np.where(rss > -90, rss, np.nan).astype(np.float32)[:, None]
    zeros = np.zeros_like(floor)
    radio_map = RadioMap("WIFI", pd.Index([A]), rss, LocalTrack(1.0 * zeros, xy, floor, zeros), zeros)
    east, north, level, *_ = PathLoss.fit(Squares.of(radio_map), [0]).parameters[0]
    assert (east, north) == pytest.approx((8, -5), abs=1.5)
    assert level == pytest.approx(1, abs=0.2)


def test_smoothing_is_a_gaussian_average_that_does_not_reach_across_a_gap():
    values = np.array([[0.0], [1.0], [5.0]])
    share = np.exp(-0.5) / (1 + np.exp(-0.5))
    np.testing.assert_allclose(smoothed(np.array([0, 2, 1e9]), values, 2), [[share], [1 - share], [5]])


def test_the_addresses_of_one_access_point_share_one_weight():
    heard = np.array([[40, 40, 40, 0], [20, 20, 20, 30], [0, 0, 0, 0]], dtype=np.float32)
    assert distinctness(heard) == pytest.approx([1 / 3, 1 / 3, 1 / 3, 1])


def test_the_median_takes_the_likelier_of_two_distant_places():
    points = np.array([[0.0, 0], [0, 0], [0, 0], [100, 0]])
    assert geometric_median(points, 1) == pytest.approx([0, 0], abs=1)
    assert geometric_median(points, 1, np.array([[1], [1], [1], [9.0]])) == pytest.approx([100, 0], abs=1)

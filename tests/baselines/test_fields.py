import numpy as np
import pandas as pd
import pytest

from posiboard_baselines.fields.grid import Grid, gather
from posiboard_baselines.fields.magnetic import MagneticField, unknown_bias
from posiboard_baselines.fields.radio import RadioField
from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.radio.radio_map import RadioMap

TRANSMITTERS = np.array([[0, 0], [40, 0], [0, 30], [40, 30], [20, -5], [20, 35], [-5, 15], [45, 15]])


def strengths(xy):
    metres = np.hypot(np.linalg.norm(xy[:, None] - TRANSMITTERS, axis=2), 2.5)
    return (-42 - 24 * np.log10(metres) - 0.3 * metres).astype(np.float32)


@pytest.fixture(scope="module")
def radio():
    """Surveyed only around the edge of a hall of 40 by 30 m."""
    corners = np.array([[0, 0], [40, 0], [40, 30], [0, 30], [0, 0]])
    along = np.linspace(0, 4, 400)
    xy = np.column_stack([np.interp(along, range(5), axis) for axis in corners.T])
    rss = strengths(xy) + np.random.default_rng(0).normal(0, 3, (400, 8)).astype(np.float32)
    rss[rss < -92] = np.nan
    zeros = np.zeros(400, dtype=np.int64)
    return RadioField(
        RadioMap("WIFI", pd.Index(list("abcdefgh")), rss, LocalTrack(along, xy, zeros, zeros), zeros)
    )


def test_strengths_are_predicted_off_the_surveyed_path_but_less_surely(radio):
    points = np.array([[20.0, 0], [20, 15]])
    expected = radio.expect(points, 0)
    assert expected.mean[:, 1] == pytest.approx(strengths(points)[1], abs=4)
    assert (expected.precision[:, 1] < 0.6 * expected.precision[:, 0]).all()


@pytest.mark.parametrize("gain", [0, -5, 5])
def test_a_scan_from_where_nobody_walked_is_placed_there_whatever_the_phone(gain, radio):
    grid = Grid.around(np.array([[0.0, 0], [40, 30]]), 0, 1, 5_000)
    likelihood = radio.expect(grid.points, 0).log_likelihood(strengths(np.array([[14.0, 12]]))[0] + gain)
    chance = np.exp(likelihood - likelihood.max())
    assert np.hypot(*(chance @ grid.points / chance.sum() - [14, 12])) < 5


def test_a_grid_interpolates_a_plane_exactly_and_holds_its_edges():
    grid = Grid.around(np.array([[0.0, 0], [10, 6]]), 0, 2, 1_000)
    found = grid.interpolate(grid.points @ [1, 10], np.array([[3.3, 1.7], [-50, 2], [4, 99]]))
    assert found == pytest.approx([20.3, 20, 64], abs=0.05)


def test_a_vast_site_gets_coarser_cells_and_spots_and_not_more():
    xy = np.random.default_rng(0).uniform(0, 50_000, (3_000, 2))
    assert len(Grid.around(xy, 20, 2, 5_000).points) < 5_500
    by_spot = gather(xy, np.zeros(3_000, dtype=np.int64), 2, 100)
    assert by_spot.shape[0] <= 100
    assert (by_spot.sum(axis=0) == 1).all()


def bent(east):
    return np.column_stack([8 * np.sin(east / 2), 20 + 8 * np.cos(east / 1.3), -40 + 8 * np.sin(east / 3)])


@pytest.mark.parametrize("bias", [(0, 0, 0), (5, -4, 6)])
def test_a_walk_is_found_along_the_magnetic_field_and_the_bias_with_it(bias):
    surveyed = np.arange(0, 80, 0.5)
    field = MagneticField.fit(np.column_stack([surveyed, 0 * surveyed]), bent(surveyed))
    starts = np.arange(30.0, 80)
    biases, total = unknown_bias(len(starts)), 0
    for gone in np.arange(0, 30, 0.6):
        east, north, up = bent(np.array([55 - gone]))[0]
        xy, westward = np.column_stack([starts - gone, 0 * starts]), np.full(len(starts), np.pi)
        total += field.observe(xy, westward, np.array([-east, -north, up]) + bias, biases)
    assert starts[total.argmax()] == 55
    assert biases[total.argmax(), :3] == pytest.approx(bias, abs=1)


def test_a_scan_says_no_more_when_each_access_point_has_ten_addresses():
    xy, zeros = np.random.default_rng(0).uniform([0, 0], [40, 30], (300, 2)), np.zeros(300, dtype=np.int64)

    def likelihoods(addresses):
        rss = strengths(xy).repeat(addresses, axis=1)
        names, places = pd.Index(map(str, range(8 * addresses))), LocalTrack(1.0 * zeros, xy, zeros, zeros)
        return RadioField(RadioMap("WIFI", names, rss, places, zeros)).expect(xy, 0).log_likelihood(rss[0])

    assert likelihoods(10) == pytest.approx(likelihoods(1), rel=0.02)

import numpy as np
import pytest

from posiboard_baselines.motion.particles import Gait, ParticleFilter, Particles, draw, simulate_backwards

EXACT = Gait(0, 0, 0, 0, 0)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def cloud_at(xy, rng, gait=EXACT, knows_north=True, **options):
    return ParticleFilter(Particles.at(np.array(xy, dtype=float), gait, knows_north, rng), rng, **options)


def walk_east(cloud, steps, rng, gait=EXACT, knows_north=True):
    for _ in range(steps):
        cloud.particles.xy = cloud.particles.strides(1.0, 0.0, gait, knows_north, rng)
        cloud.record()


def observe(cloud, xy, spread):
    cloud.weigh(-(((cloud.particles.xy - xy) / spread) ** 2).sum(axis=1) / 2)


def test_each_row_is_drawn_as_often_as_its_weight_asks(rng):
    assert np.bincount(draw(np.array([0, 5, 0, 3, 2.0]), 100, rng)).tolist() == [0, 50, 0, 30, 20]


def test_a_last_row_without_weight_is_never_drawn(rng):
    assert all(draw(np.append(rng.random(9), 0), 7, rng).max() < 9 for _ in range(200))


def test_a_late_fix_corrects_the_whole_path_as_bayes_says(rng):
    cloud = cloud_at(rng.normal(0, 3, (20_000, 2)), rng)
    walk_east(cloud, 10, rng)
    observe(cloud, [10, 4], 3)
    walk_east(cloud, 5, rng)
    assert cloud.backtrack() == pytest.approx(np.column_stack([np.arange(1, 16), np.full(15, 2)]), abs=0.1)


def test_without_north_a_fix_reveals_the_heading(rng):
    cloud = cloud_at(np.zeros((5_000, 2)), rng, knows_north=False)
    walk_east(cloud, 10, rng, knows_north=False)
    observe(cloud, [0, -10], 0.5)
    walk_east(cloud, 10, rng, knows_north=False)
    assert cloud.backtrack()[[4, -1]] == pytest.approx(np.array([[0, -5], [0, -20]]), abs=0.3)


def test_the_path_settles_beyond_the_memory(rng):
    cloud = cloud_at([[0, -1], [0, 1]], rng, memory=6)
    walk_east(cloud, 30, rng)
    cloud.forbid(np.array([True, False]), penalty=12)
    path = cloud.backtrack()
    assert path[:, 0] == pytest.approx(np.arange(1, 31))
    assert path[[0, -6], 1] == pytest.approx([0, 1], abs=1e-3)


def test_a_replaced_particle_takes_over_a_past_and_leaves_the_odds_as_they_were(rng):
    cloud = cloud_at([[0, 0], [0, 6], [0, 100]], rng)
    walk_east(cloud, 2, rng)
    cloud.replace(np.array([2]))
    walk_east(cloud, 1, rng)
    assert cloud.backtrack()[:, 1] == pytest.approx([3, 3, 3])


def test_scattered_particles_count_only_once_the_rest_are_lost(rng):
    cloud = cloud_at(np.zeros((100, 2)), rng)
    cloud.scatter(np.full((5, 2), 50.0), -10)
    assert cloud.weights @ cloud.particles.xy == pytest.approx([0, 0], abs=0.01)
    observe(cloud, [50, 50], 5)
    assert cloud.weights @ cloud.particles.xy == pytest.approx([50, 50], abs=0.01)


def test_backward_simulation_keeps_the_branch_that_leads_to_the_end(rng):
    clouds = [np.array([[step, -5.0], [step, 5.0]]) for step in range(4)] + [np.array([[4, 5.0]])]
    path = simulate_backwards(clouds, np.tile([1.0, 0], (4, 1)), 0.5, rng)
    assert path == pytest.approx(np.column_stack([np.arange(5), np.full(5, 5)]))

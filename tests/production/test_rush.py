from dataclasses import replace

from tests.benchmarks import rush


def test_a_small_deadline_rush_loses_and_doubles_nothing():
    """The benchmark checks its own outcome."""
    small = replace(
        rush.SCENARIO, training_walks=1, evaluation_walks=3, walk_seconds=200, evaluation_landmarks=30
    )
    assert rush.run(teams=16, scenario=small, seconds_between_kills=1)["submissions"] == 48

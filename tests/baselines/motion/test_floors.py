from dataclasses import replace

import numpy as np
import pytest

from posiboard_baselines.motion.levels import follow_levels, staying_on_floors
from posiboard_baselines.motion.pressure import USUAL_STOREY, read_heights, storey_height

SURVEYED = np.array([[1, 0], [1, 1], [1, 2], [2, 0]])
SCANS = np.arange(0.0, 120, 2)


def pressure(seconds, metres):
    return 1000 * np.exp(-np.interp(np.arange(6000) / 50, seconds, metres) / 8500)


def favouring(columns, surveyed=SURVEYED):
    return 3.0 * np.eye(len(surveyed))[columns]


def levels_at(logfile, times, evidence, scans=SCANS, surveyed=SURVEYED):
    return follow_levels(logfile, scans, evidence, surveyed, 3.5).at(np.array(times))


def test_heights_count_from_the_start_and_ignore_a_slammed_door_and_false_readings(recorded):
    readings = pressure([40, 60], [0, 7])
    readings[1000:1030] += 1
    readings[4000:4500] = 0
    heights = read_heights(recorded(120, PRES=readings), np.array([20.3, 50, 85]))
    assert heights == pytest.approx([0, 3.5, 7], abs=0.1)


def test_there_are_no_heights_without_a_barometer(recorded):
    assert read_heights(recorded(120), SCANS) is None


def test_the_storey_is_measured_on_training_walks_that_change_floor(two_buildings_task):
    assert storey_height(two_buildings_task.training) == pytest.approx(4, abs=0.35)
    assert storey_height([]) == USUAL_STOREY


def test_the_barometer_finds_the_floor_when_the_scans_have_stopped(recorded):
    logfile = recorded(120, PRES=pressure([40, 60], [0, 7]))
    assert levels_at(logfile, [35, 65, 119], favouring([0] * 10), SCANS[:10]) == [(1, 0), (1, 2), (1, 2)]


def test_the_barometer_overrules_a_run_of_misleading_scans(recorded):
    evidence = favouring([1] * 25 + [2] * 10 + [1] * 25)
    assert levels_at(recorded(120, PRES=pressure([0], [0])), [60], evidence) == [(1, 1)]
    assert levels_at(recorded(120), [60], evidence) == [(1, 2)]


def test_the_weather_is_no_change_of_floor(recorded):
    logfile = recorded(120, PRES=pressure([0, 120], [0, 2.5]))
    assert set(levels_at(logfile, SCANS, favouring([1] * 60))) == {(1, 1)}


@pytest.mark.parametrize("storey", [2.6, 4.0, 4.8])
def test_slow_stairs_to_the_top_floor_lead_no_higher(storey, recorded):
    logfile = recorded(120, PRES=pressure([60, 85], [0, storey]))
    assert levels_at(logfile, [55, 90, 119], favouring([1] * 36 + [2] * 24)) == [(1, 1), (1, 2), (1, 2)]


def test_a_floor_between_two_surveyed_ones_is_found_by_its_height(recorded):
    surveyed = np.array([[1, 0], [1, 2]])
    logfile = recorded(120, PRES=pressure([50, 60], [0, 3.5]))
    evidence = favouring([0] * 30 + [0, 1] * 15, surveyed)
    assert levels_at(logfile, [40, 100], evidence, surveyed=surveyed) == [(1, 0), (1, 1)]


def test_the_building_follows_the_scans_but_not_a_stray_one(recorded):
    evidence = favouring([0] * 10 + [3] + [0] * 19 + [3] * 30)
    assert levels_at(recorded(120), [20, 55, 65], evidence) == [(1, 0), (1, 0), (2, 0)]


def test_a_change_of_floor_takes_more_evidence_where_no_training_walk_has_one(recorded, two_buildings_task):
    walks = two_buildings_task.training
    on_one_floor = [replace(walk, landmarks=walk.landmarks[:1]) for walk in walks] * 10

    def first_floor(training):
        evidence, staying = favouring([1] * 10 + [0] * 50), staying_on_floors(training)
        return follow_levels(recorded(120), SCANS, evidence, SURVEYED, 3.5, staying).floor[0]

    assert (first_floor(walks), first_floor(on_one_floor)) == (1, 0)

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.transform import Rotation

from posiboard_baselines.task import Recording

RATE = 50
COLUMNS = {"AHRS": ["qx", "qy", "qz"], "PRES": ["pressure"]}


def record(seconds, **sensors):
    """A logfile with a row of each sensor's values for every sample. Other sensors are missing."""
    time = np.arange(int(seconds * RATE)) / RATE

    def lines(tag):
        columns = COLUMNS.get(tag, ["x", "y", "z"])
        table = pd.DataFrame(sensors.get(tag, np.zeros((0, len(columns)))), columns=columns)
        return table.assign(time=time[: len(table)], sensor_time=time[: len(table)] + 5_000)

    return Recording("walk", (0.0, time[-1]), lines)


@pytest.fixture
def recorded():
    return record


@pytest.fixture
def corner():
    """A minute's sensors: 20 s of standing, then two steps a second, eastward and from 40 s northward."""

    def sensors(*, tilt=0.7, on_its_side=False, drift=0.0, waved_until=0.0):
        time = np.arange(60 * RATE) / RATE
        heading = np.pi / 2 * np.clip(time - 39.5, 0, 1)
        wave = np.sin(2 * np.pi * time) * (time < waved_until)
        angles = [heading - np.pi / 2, tilt + wave, np.full_like(time, np.pi / 2 * on_its_side)]
        attitude = Rotation.from_euler("ZXZ", np.column_stack(angles))
        bounce = -2 * np.cos(4 * np.pi * time) * ((time > 20.125) | (time < waved_until))
        rates = (attitude[:-1].inv() * attitude[1:]).as_rotvec() * RATE
        return {
            "ACCE": attitude.apply(np.outer(9.81 + bounce, [0, 0, 1]), inverse=True),
            "GYRO": rates + drift * attitude[1:].apply([0, 0, 1], inverse=True),
            "MAGN": attitude.apply([0, 20, -40], inverse=True),
            "AHRS": attitude.as_quat(canonical=True)[:, :3],
        }

    return sensors

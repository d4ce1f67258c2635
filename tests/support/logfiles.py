"""Simulated logfiles."""

import io
import random

from posiboard_scoring.logfile.publishing import publish

HEADER = (
    b"% LogFile created by the 'GetSensorData' App for Android.\n"
    b"% Manufacturer:            \tsamsung\n"
    b"% Model:                   \tSM-A520F\n"
)
FIRST = b"ACCE;0.012;900.000;0.10000;6.40000;7.20000;3"
SCAN = b"WIFI;1.184;130.671;guests;02:00:00:00:00:01;2472;-71"
LAST = b"ACCE;9.012;909.000;0.10000;6.40000;7.20000;3"
LANDMARK = b"POSI;6.598;1;47.123456789;-8.765432198;2;20"
LANDMARK_VALUES = [(6.598, 47.123456789, -8.765432198, 2, 20)]

#: One line of each sensor and dialect.
DIALECTS = [
    FIRST,
    b"GYRO;0.1;900.1;0.1;-0.2;0.3;3",
    b"MAGN;0.2;900.2;20.5;-3.25;-40.0;2",
    b"AHRS;0.3;900.3;31.411867;4.392829;-99.519661;0.20290500;-0.18265200;-0.72760099;3",
    b"PRES;0.4;900.4;998.9500;3",
    b"LIGH;0.5;900.5;388.0;3",
    b"PROX;0.6;900.6;8.0;3",
    b"HUMI;0.7;900.7;41.5;3",
    b"TEMP;0.8;900.8;21.5;3",
    b"SOUN;0.9;561.12;0.01712;58.65",
    b"GNSS;1.0;1457439841.000;47.123451;-8.765400;600.238;197.585;6.0;0.0;15;11",
    SCAN,
    b"WIFI;1.2;130.7;old app;02:00:00:00:00:02;-72",
    b"BLUE;1.3;a;headset;02:00:00:00:00:03;-60",
    b"BLE4;1.4;iBeacon;02:00:00:00:00:04;-96;-59;1;2;00000000-0000-BEAC-0000-000000000122",
    b"BLE4;1.5;iBeacon;02:00:00:00:00:05;-95;3;4",
    b"BLE4;1.6;Eddystone;02:00:00:00:00:06;-94;0000000000e1;2990;21.0;12;3456",
    b"BLE4;1.7;Eddystone;02:00:00:00:00:07;-93;000000000012",
    b"BLE4;1.75;iBeacon;02:00:00:00:00:08;-91",
    b"BLE4;1.8;5;6;-92",
    b"CELL;1.9;901.9;214-07-31;-101",
    b"RFID;2.0;23;78001;-60;-62",
    b"IMUX;2.1;2.1;7" + b";0.50000" * 18,
    b"IMUL;2.2;2.2;8" + b";0.25000" * 18,
    b"IMUI;2.3;9;4" + b";0.125" * 14,
]


def lines(*parts):
    return b"".join(part + b"\n" for part in parts)


def values(track):
    return list(zip(*(column.tolist() for column in track.columns().values()), strict=True))


def published(data, approved=()):
    """(copy, survey)"""
    target = io.BytesIO()
    found = publish(io.BytesIO(data), target, name="walk.txt", approved_tags=approved)
    return target.getvalue(), found


def noisy_walk(seed, count=3000):
    noise = random.Random(seed)
    return [
        b"ACCE;%.3f;%.3f;%.5f;%.5f;9.81000;3" % (step / 50, 900 + step / 50, noise.gauss(), noise.gauss())
        for step in range(count)
    ]

import io
from types import SimpleNamespace

import pytest

from posiboard_scoring.logfile.publishing import same_recording, survey
from tests.support.logfiles import HEADER, LANDMARK, lines, noisy_walk

WALK = noisy_walk(1)


def surveyed(data):
    return survey(io.BytesIO(data), name="walk.txt")


def test_the_fingerprint_depends_on_the_sensor_lines_alone():
    edited = HEADER + lines(*WALK[:5], WALK[5] + LANDMARK, b"STEP;1.0;1", b"% lift", *WALK[6:]) + b"ACCE;60."
    fingerprint = surveyed(lines(*WALK)).fingerprint
    assert surveyed(edited.replace(b"\n", b"\r\n")).fingerprint == fingerprint
    assert surveyed(lines(*WALK[1:])).fingerprint != fingerprint


@pytest.mark.parametrize("kept", [slice(1, None), slice(None, -1), slice(1000, 1300)])
def test_a_trimmed_copy_is_the_same_recording(kept):
    whole = surveyed(lines(*WALK))
    stored = SimpleNamespace(fingerprint=whole.fingerprint, samples=list(whole.samples))
    assert same_recording(stored, surveyed(lines(*WALK[kept])))
    assert 0 <= min(whole.samples) <= max(whole.samples) < 2**63


def test_another_walk_on_the_same_clock_is_not():
    assert not same_recording(surveyed(lines(*WALK)), surveyed(lines(*noisy_walk(2))))


def test_made_up_logfiles_with_repeating_values_are_told_apart():
    def made_up(seconds):
        return b"".join(
            b"ACCE;%d.0;%d.0;0.1;6.4;7.2;3\n" % (time, time)
            + lines(*(b"WIFI;%d.0;1.0;net;02:00:00:00:00:%02d;2412;-60" % (time, ap) for ap in range(20)))
            for time in range(seconds)
        )

    assert not same_recording(surveyed(made_up(100)), surveyed(made_up(120)))
    assert same_recording(surveyed(made_up(100)), surveyed(made_up(100) + LANDMARK))

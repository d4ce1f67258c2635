import io
from itertools import pairwise

from posiboard_scoring.logfile.timeline import data_lines_in_time_order
from tests.support.logfiles import FIRST, HEADER, LANDMARK, LAST, SCAN, lines, published


def test_data_lines_come_in_time_order_with_ties_as_in_the_file_and_no_landmark():
    step, other_scan = b"STEP;1.184;1", SCAN.replace(b"guests", b"POSI")
    text = HEADER + lines(LAST, SCAN + LANDMARK, step, other_scan, LANDMARK[5:], FIRST) + b"ACCE;30."
    times, offsets, data = data_lines_in_time_order(io.BytesIO(text.replace(b"\n", b"\r\n")))
    expected = [FIRST, SCAN, step, other_scan, LAST]
    assert data == lines(*expected)
    assert [data[start:end] for start, end in pairwise(offsets)] == [lines(line) for line in expected]
    assert times.tolist() == [0.012, 1.184, 1.184, 1.184, 9.012]


def test_an_empty_file_has_no_lines():
    times, offsets, data = data_lines_in_time_order(io.BytesIO())
    assert (times.tolist(), offsets.tolist(), data) == ([], [0], b"")


def test_sensor_lines_in_another_apps_layout_are_handed_out_as_they_are_published():
    longer = [b"MAGN;%d.5;900.2;20.5;-3.25;-40.0;2;7" % second for second in (1, 2)]
    copy, _ = published(lines(FIRST, *longer, LANDMARK, LAST))
    assert data_lines_in_time_order(io.BytesIO(copy))[2] == lines(FIRST, *longer, LAST)

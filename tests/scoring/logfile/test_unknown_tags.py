"""Judging lines of one shape together gives what judging each by itself does."""

import io
import random
import re

import pytest

from posiboard_scoring.errors import InputError
from posiboard_scoring.logfile.blocks import read_blocks
from posiboard_scoring.logfile.lines import PieceKind, pieces_of
from posiboard_scoring.logfile.publishing import publish

#: Each ? becomes a digit.
PLAIN = ["UWB?;?.???;-?.?????;?.?????;?.?????;?", "BARO;??,?;lobby;?"]
DOUBTFUL = [
    "XYZW;?.???;?;???.???????;??.???????;?;??",
    "POS?;?.???;?;?.??;?.??",
    "XYZW;?.???;?.?BLE?;?.???;iBeacon;??:??:??:??:??:??;-??",
    "XYZW;?.???;?.?POSI;?.???;?;??.??????;?.??????;?;??",
    " XYZW;?.???;? % a note",
]


def block_of(shapes, seed):
    luck = random.Random(seed)
    lines = [re.sub(r"\?", lambda _: luck.choice("0149"), luck.choice(shapes)).encode() for _ in range(500)]
    (block,) = read_blocks(io.BytesIO(b"\n".join(lines) + b"\n"), "walk.txt")
    return lines, block


@pytest.mark.parametrize("seed", range(3))
def test_every_line_is_taken_for_what_it_would_be_alone(seed):
    lines, block = block_of(PLAIN + DOUBTFUL, seed)
    alone = [(number, piece) for number, line in enumerate(lines, 1) for piece in pieces_of(line)]
    assert block.others == [each for each in alone if each[1].kind is not PieceKind.READING]
    assert block.unknown_texts == [piece.text for _, piece in alone if piece.kind is PieceKind.UNKNOWN_TAG]


def test_plain_lines_are_not_taken_apart_one_by_one():
    lines, block = block_of(PLAIN, 0)
    assert (block.unknown, block.irregular) == (lines, [])
    assert block.unknown_counts.keys() == {"UWB0", "UWB1", "UWB4", "UWB9", "BARO"}


@pytest.mark.parametrize("latitude", [49.4613, -33.99999, 0.0001, 7.1])
@pytest.mark.parametrize("others", [[], [60.0]], ids=["one site", "sites far apart"])
@pytest.mark.parametrize("written", ["{0:.5f};{1:.5f}", "{1:.4f} {0:.4f}", "{0:08.4f};{1:.6f}"])
@pytest.mark.parametrize("point", ".,")
def test_a_position_is_found_among_many_harmless_approved_lines(latitude, others, written, point):
    lines = [f"ACCE;{step}.000;{step}.000;0.10000;0.20000;9.80000;3" for step in range(30)]
    lines += [f"POSI;{n}.500;{n};{each:.7f};11.1234567;0;0" for n, each in enumerate([latitude, *others], 1)]
    lines += [f"FUSE;{step}.250;170.12345;170.54321" for step in range(30)]
    harmless, copy = "\n".join(lines), io.BytesIO()
    publish(io.BytesIO(harmless.encode()), copy, name="walk", approved_tags=["FUSE"])
    assert copy.getvalue().count(b"FUSE") == 30
    leak = "FUSE;9.25;" + written.format(latitude - 0.0015, 11.1234).replace(".", point)
    with pytest.raises(InputError, match=f"line {len(lines) + 1}: This FUSE line holds"):
        publish(
            io.BytesIO(f"{harmless}\n{leak}\n".encode()), io.BytesIO(), name="walk", approved_tags=["FUSE"]
        )

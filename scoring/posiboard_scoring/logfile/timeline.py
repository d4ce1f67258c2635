"""A logfile's data in the order in which a live trial hands it out."""

from typing import BinaryIO

import numpy as np

from posiboard_scoring.logfile.blocks import read_blocks
from posiboard_scoring.logfile.lines import Kind
from posiboard_scoring.track import Floats, Integers


def data_lines_in_time_order(source: BinaryIO) -> tuple[Floats, Integers, bytes]:
    """(times, offsets, data): line i is `data[offsets[i]:offsets[i + 1]]`, and ends in a line feed.

    For a published copy, whose unknown tags are approved. Comments and landmarks are always left out.
    """
    all_lines, all_times = [np.empty(0, dtype=object)], [np.empty(0)]
    for block in read_blocks(source, "logfile"):
        others = sorted([*block.of_kind(Kind.UNKNOWN_TAG), *block.variants], key=lambda each: each[0])
        lines, times = block.readings_with(others)
        all_lines.append(lines)
        all_times.append(times)
    times = np.concatenate(all_times)
    order = np.argsort(times, kind="stable")
    lines = np.concatenate(all_lines)[order]
    lengths = np.fromiter(map(len, lines), dtype=np.int64, count=len(lines)) + 1
    # Joining takes 80 bytes for each part, so it is done in batches.
    batches = np.array_split(lines, len(lines) // 100_000 + 1)
    data = b"".join([b"\n".join([*batch.tolist(), b""]) for batch in batches])
    return times[order], np.concatenate(([0], np.cumsum(lengths))), data

"""The leaderboard and point errors as CSV. The rules are a column, so that any CSV reader takes the file."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat

from posiboard_scoring.presenting.table import BoardTable, Column, Json, chosen_team
from posiboard_scoring.rules import Rules
from posiboard_scoring.statistics import ScoredWalk, Walks

# A cell may also start after a semicolon or a tab, for a spreadsheet that splits on those.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@])")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """CSV in which text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows(
        [_FORMULA.sub(r"\1'", cell) if isinstance(cell, str) else cell for cell in row] for row in rows
    )
    return text.getvalue()


def _mark_for(texts: Iterable[str]) -> str:
    """A byte order mark if the text has more than ASCII, which Excel would otherwise garble."""
    return "" if all(text.isascii() for text in texts) else "\N{BYTE ORDER MARK}"


def board_csv(board: Json) -> str:
    """The figures of a `board_json`, at its precision."""
    return "".join(board_csv_lines(board))


def board_csv_lines(board: Json) -> Iterator[str]:
    table = BoardTable(board)
    columns = [Column(measure, part) for part in (None, *table.parts) for measure in table.measures]
    intervals = [measure for measure in ("score", "rank") if table.has(f"{measure}_interval")]
    fused = table.parts if table.fusions and table.has("logfiles") else []
    counted = ["counted_logfile"] if table.has("counted_logfile") else []

    def cell(value: float | None, *, is_metres: bool) -> float | str | None:
        is_over = is_metres and value is not None and table.precision.is_over(value)
        return table.precision.text(value or 0) if is_over else value

    header = [
        *("rank", "team"),
        *(column.key for column in columns),
        *(f"{measure}_{end}" for measure in intervals for end in ("low", "high")),
        *(f"{name}_team" for name in fused),
        *counted,
        *("kind", "rules"),
    ]
    lines = (
        [
            *(row.get("rank"), row["team"]),
            *(cell(column.value(row), is_metres=not column.is_rate) for column in columns),
            *(
                cell(end, is_metres=measure == "score")
                for measure in intervals
                for end in row.get(f"{measure}_interval") or (None, None)
            ),
            *(chosen_team(row, name) for name in fused),
            *(row[key] for key in counted),
            *(kind, table.rules),
        ]
        for kind, rows in table.sections.items()
        for row in rows
    )
    yield _mark_for(chain(header, table.names)) + csv_text([header])
    yield from (csv_text([line]) for line in lines)


def point_errors_csv(submissions: Iterable[tuple[str, Walks]], rules: Rules) -> str:
    """A line for each landmark of each (team, walks), with the estimate that was matched to it."""
    return "".join(point_errors_csv_pieces(list(submissions), rules))


def point_errors_csv_pieces(submissions: Sequence[tuple[str, Walks]], rules: Rules) -> Iterator[str]:
    """The header, and then one logfile at a time."""
    described, position = rules.describe(), (*rules.coordinates.axes, "floor", "building")
    header = [
        *("team", "logfile", "landmark", "time"),
        *position,
        *(f"estimated_{name}" for name in position),
        *("distance", "error", "rules"),
    ]
    texts = (text for team, walks in submissions if walks for text in (team, *walks, described))
    yield _mark_for(texts) + csv_text([header])
    for team, walks in submissions:
        for name, walk in walks.items():
            yield csv_text([team, name, *point, described] for point in _points(walk, rules, position))


def _points(walk: ScoredWalk, rules: Rules, position: Sequence[str]) -> Iterator[tuple[object, ...]]:
    tracks = walk.landmarks.columns(), rules.matching.match(walk.estimates, walk.landmarks).columns()
    return zip(
        range(1, len(walk.landmarks) + 1),
        walk.landmarks.time.tolist(),
        *(track[name].tolist() if name in track else repeat(None) for track in tracks for name in position),
        walk.errors.distance.tolist(),
        walk.errors.error.tolist(),
        strict=False,
    )

"""A board as the JSON that the API and `posiboard score --json` share."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any

import numpy as np

from posiboard_scoring.arrays import Floats
from posiboard_scoring.presenting.selection import Selection
from posiboard_scoring.presenting.table import LazyRows
from posiboard_scoring.scoring.ranking import Board, Row
from posiboard_scoring.scoring.standings import BoardLayout, Standings, Summary

if TYPE_CHECKING:
    from posiboard_scoring.intervals import Interval, Intervals


def board_json(
    board: Board,
    *,
    intervals: "Intervals | None" = None,
    selection: Selection | None = None,
    point_errors: bool = False,
) -> dict[str, Any]:
    """Metres and percentages at the board's precision, for every logfile unless there is a `selection`."""
    if selection is None:
        names = dict.fromkeys(name for row in (*board.rows, *board.baselines) for name in row.logfiles)
        selection = Selection(tuple(names if board.rules.pools_logfiles else sorted(names)))
    standings = Standings.of(board, selection.logfiles, dict(selection.groups))
    shown = standings_json(standings, selection, intervals)
    shown["rows"] = list(shown["rows"])
    if point_errors:
        written = (*shown["rows"], *shown["fusions"].values(), *shown["baselines"])
        for each, row in zip(written, (*board.rows, *board.fusions.values(), *board.baselines), strict=True):
            for name, figures in each.get("logfiles", {}).items():
                figures["errors"] = row.logfiles[name].error.tolist()
    return shown


def standings_json(
    standings: Standings, selection: Selection, intervals: "Intervals | None" = None
) -> dict[str, Any]:
    """As `board_json`, but its "rows" are `LazyRows`."""
    rules, precision = standings.layout.rules, standings.layout.precision
    writer = _Writer(standings.layout, selection)

    def with_interval(row: Summary, of: Callable[["Intervals"], "Interval"]) -> dict[str, Any]:
        if intervals is None:
            return writer.row(row)
        interval = of(intervals)
        return writer.row(row) | {"score_interval": interval and [*map(precision.metres, interval)]}

    def ranked(place: int) -> dict[str, Any]:
        row = standings.rows[place]
        shown = {"rank": place + 1, "team": row.team, **with_interval(row, lambda each: each.scores[place])}
        if intervals:
            shown["rank_interval"] = (ranks := intervals.ranks[place]) and list(ranks)
        return shown

    def baseline(place: int) -> dict[str, Any]:
        row = standings.baselines[place]
        return {"team": row.team, **with_interval(row, lambda each: each.baselines[place])}

    def fusion(name: str) -> dict[str, Any]:
        return with_interval(standings.fusions[name], lambda each: each.fusions[name])

    return {
        "rules": {
            "name": rules.name,
            **rules.numbers,
            **rules.choices,
            "score_name": rules.statistic.heading,
            "description": rules.describe(),
        },
        "decimals": precision.decimals,
        "ceiling": precision.ceiling,
        "rows": LazyRows(ranked, [row.team for row in standings.rows], lambda: writer.parts(standings.rows)),
        "fusions": {name: fusion(name) for name in standings.fusions},
        "baselines": [baseline(place) for place in range(len(standings.baselines))],
    }


def row_json(board: Board, row: Row) -> dict[str, Any]:
    """The figures of one row."""
    names = tuple(row.logfiles)
    layout = BoardLayout(board.rules, board.precision, board.has_floors, names)
    return _Writer(layout, Selection(names)).row(layout.summarise(row))


@dataclass(frozen=True)
class _Writer:
    layout: BoardLayout
    selection: Selection

    @cached_property
    def _places(self) -> dict[str, int]:
        """The indexes of the selection's groups or logfiles in a summary."""
        if self.selection.groups:
            groups = list(self.layout.groups)
            return {name: groups.index(name) for name, _ in self.selection.groups}
        return {name: self.layout.places[name] for name in self.selection.logfiles}

    def row(self, row: Summary) -> dict[str, Any]:
        if self.layout.precision.score_only:
            return {"score": float(row.overall[0])}
        figures = self._figures(*row.overall.tolist())
        if not self.layout.rules.pools_logfiles:
            figures["counted_logfile"] = row.counted_logfile
        if self.selection.groups:
            return figures | {"groups": self._parts(row.groups, {})}
        return figures | {"logfiles": self._parts(row.logfiles, row.chosen)}

    def parts(self, rows: Sequence[Summary]) -> list[str]:
        if self.layout.precision.score_only or not rows:
            return []
        scores = ((row.groups if self.selection.groups else row.logfiles)[:, 0] for row in rows)
        is_missing = np.isnan(reduce(np.fmax, scores)).tolist()
        return [name for name, place in self._places.items() if not is_missing[place]]

    def _parts(self, figures: Floats, chosen: Mapping[str, str]) -> dict[str, dict[str, Any]]:
        selected = zip(self._places, figures[list(self._places.values())].tolist(), strict=True)
        parts = {name: self._figures(*each) for name, each in selected if not math.isnan(each[0])}
        return {name: {"team": chosen[name], **each} for name, each in parts.items()} if chosen else parts

    def _figures(self, score: float, mean: float, floor_hit_rate: float) -> dict[str, Any]:
        precision = self.layout.precision
        figures = {"score": precision.metres(score), "mean": precision.metres(mean)}
        if self.layout.has_floors:
            figures["floor_hit_rate"] = precision.rounded(floor_hit_rate)
        return figures

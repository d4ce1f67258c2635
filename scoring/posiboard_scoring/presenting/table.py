"""The leaderboard as rows and columns, for the page, the terminal, CSV and LaTeX alike.

It is made from the leaderboard JSON, so that none of them can show more than that does.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Literal, get_args

from posiboard_scoring.scoring.precision import Precision
from posiboard_scoring.scoring.ranking import FUSION_TITLES

#: A `board_json`, or one of its rows.
Json = Mapping[str, Any]
Measure = Literal["score", "mean", "floor_hit_rate"]


def parts_of(row: Json) -> Mapping[str, Json]:
    """A row's figures for each logfile or, where it has those, each group."""
    parts: Mapping[str, Json] = row.get("logfiles") or row.get("groups", {})
    return parts


@dataclass(frozen=True)
class LazyRows(Sequence[dict[str, Any]]):
    """Each row is written when it is read, as those of a large board would not fit in memory together."""

    write: Callable[[int], dict[str, Any]]
    teams: Sequence[str]
    #: Gives the logfiles or groups for which any row has figures, without writing the rows.
    parts: Callable[[], list[str]]

    def __len__(self) -> int:
        return len(self.teams)

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        return [*map(self.write, places)] if isinstance(places, range) else self.write(places)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(self.write, range(len(self)))


@dataclass(frozen=True)
class Column:
    measure: Measure
    #: A logfile or a group. None for an overall figure.
    part: str | None = None

    @property
    def key(self) -> str:
        return self.measure if self.part is None else f"{self.part}_{self.measure}"

    @property
    def is_rate(self) -> bool:
        """A percentage, where higher is better. The others are metres."""
        return self.measure == "floor_hit_rate"

    @property
    def unit(self) -> str:
        return "%" if self.is_rate else "m"

    def value(self, row: Json) -> float | None:
        figures = row if self.part is None else parts_of(row).get(self.part, {})
        value: float | None = figures.get(self.measure)
        return value

    def is_counted(self, row: Json) -> bool:
        """Whether this is the score of the one logfile that counts for the row."""
        return self.measure == "score" and "logfiles" in row and self.part == row.get("counted_logfile", "")


@dataclass(frozen=True)
class BoardTable:
    board: Json

    @property
    def rules(self) -> str:
        return str(self.board.get("rules", {}).get("description", ""))

    @property
    def teams(self) -> Sequence[Json]:
        rows: Sequence[Json] = self.board["rows"]
        return rows

    @property
    def baselines(self) -> Sequence[Json]:
        rows: Sequence[Json] = self.board.get("baselines", ())
        return rows

    @cached_property
    def fusions(self) -> Sequence[Json]:
        return [{**row, "team": FUSION_TITLES[name]} for name, row in self.board["fusions"].items()]

    @property
    def sections(self) -> dict[str, Sequence[Json]]:
        """The rows by their kind."""
        return {"team": self.teams, "fusion": self.fusions, "baseline": self.baselines}

    @cached_property
    def _keys(self) -> set[str]:
        return {key for row in (*self.teams[:1], *self.baselines[:1]) for key in row}

    def has(self, key: str) -> bool:
        return key in self._keys

    @cached_property
    def has_intervals(self) -> bool:
        return any(row.get("score_interval") for row in chain(self.teams, self.baselines))

    @cached_property
    def precision(self) -> Precision:
        return Precision.of_json(self.board)

    @cached_property
    def parts(self) -> list[str]:
        """The logfiles or groups that have figures."""
        if isinstance(self.teams, LazyRows):
            return sorted(set(self.teams.parts()).union(*map(parts_of, self.baselines)))
        return sorted({name for row in chain(self.teams, self.baselines) for name in parts_of(row)})

    @cached_property
    def shown_parts(self) -> list[str]:
        """Those that have columns. A board's only logfile has none, as they would repeat the overall ones."""
        repeats = len(self.parts) == 1 and all(
            Column(measure, self.parts[0]).value(row) == Column(measure).value(row)
            for row in chain(self.teams, self.baselines)
            for measure in self.measures
        )
        return [] if repeats else self.parts

    @property
    def names(self) -> list[str]:
        """The names of the teams and the baselines."""
        teams = self.teams.teams if isinstance(self.teams, LazyRows) else [row["team"] for row in self.teams]
        return [*teams, *(row["team"] for row in self.baselines)]

    @cached_property
    def measures(self) -> list[Measure]:
        return [each for each in get_args(Measure) if each == "score" or self.has(each)]

    @cached_property
    def overall_columns(self) -> list[Column]:
        """The columns of overall figures. The mean is left out where it is the score."""
        repeats_score = self.title(Column("mean")) == self.title(Column("score"))
        return [Column(each) for each in self.measures if not (each == "mean" and repeats_score)]

    @cached_property
    def part_measures(self) -> list[Measure]:
        """The measures shown for each logfile.

        As in the papers, its score is among them only if one logfile counts.
        """
        measures = [column.measure for column in self.overall_columns]
        return measures[1:] if "mean" in measures and not self.has("counted_logfile") else measures

    @cached_property
    def columns(self) -> list[Column]:
        return [
            *self.overall_columns,
            *(Column(m, name) for name in self.shown_parts for m in self.part_measures),
        ]

    @cached_property
    def _best(self) -> dict[Column, str]:
        best = {}
        for column in self.columns:
            values = [value for row in self.teams if (value := column.value(row)) is not None]
            if values and not self.precision.is_over(min(values)):
                best[column] = self.text(column, max(values) if column.is_rate else min(values))
        return best

    def title(self, column: Column) -> str:
        score = self.board.get("rules", {}).get("score_name", "Score")
        return str({"score": score, "mean": "Mean", "floor_hit_rate": "Floor"}[column.measure])

    def text(self, column: Column, value: float) -> str:
        return self.precision.number_text(value) if column.is_rate else self.precision.text(value)

    def is_best(self, column: Column, text: str) -> bool:
        """Whether a figure reads the same as the best of the ranked teams."""
        return text == self._best.get(column)


def chosen_team(row: Json, logfile: str) -> str | None:
    """The team that a fusion took this logfile from."""
    team: str | None = row.get("logfiles", {}).get(logfile, {}).get("team")
    return team

"""Leaderboard JSON as tables for a terminal."""

from collections.abc import Iterator, Mapping

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from posiboard_scoring.presenting.table import BoardTable, Column, Json, chosen_team, parts_of
from posiboard_scoring.reading.text import printable

_HEADINGS = {"score": "Score (m)", "mean": "Mean (m)", "floor_hit_rate": "Floor hits (%)"}
_PART_HEADINGS = {"score": "score m", "mean": "mean m", "floor_hit_rate": "floor %"}
_NAME_WIDTH = 24
_GUTTER = 2


def print_board(board: Json, console: Console | None = None) -> None:
    """The ranking, then as many logfiles to a table as fit. Names wrap, and figures are never cut."""
    console, table = console or Console(highlight=False), BoardTable({"fusions": {}, **board})
    if not table.teams and not table.baselines:
        console.print("There are no results to show.")
        _print_references(table, console)
        return
    console.width = max(console.width, 60)
    if table.rules:
        console.print(_text(table.rules), end="\n\n", soft_wrap=True)
    console.print(_ranking(table))
    for widths in _parts_that_fit(table, console.width):
        console.print()
        console.print(_parts(table, widths))
    if table.has("counted_logfile") and table.shown_parts:
        console.print("\n* The logfile that counts.")
    _print_references(table, console)


def _print_references(table: BoardTable, console: Console) -> None:
    if references := table.board.get("references"):
        grid = _grid()
        grid.add_column("Reference, with no rank", overflow="fold")
        grid.add_column(_HEADINGS["score"], justify="right", no_wrap=True)
        grid.add_column("From", overflow="fold")
        for each in references:
            score = f"{each['score']:g}" if "citation" in each else table.precision.text(each["score"])
            source = ", ".join(each[key] for key in ("phase", "rules", "citation") if key in each)
            grid.add_row(_text(each["team"]), score, _text(source))
        console.print()
        console.print(grid)


def _ranking(table: BoardTable) -> Grid:
    grid = _grid()
    grid.add_column("Rank", justify="right", no_wrap=True)
    grid.add_column("Team", overflow="fold")
    for column in table.overall_columns:
        grid.add_column(_HEADINGS[column.measure], justify="right", no_wrap=True)
    for kind, rows in table.sections.items():
        for row in rows:
            figures = (_figure(table, column, row) for column in table.overall_columns)
            grid.add_row(str(row.get("rank", "")), _text(_name(row, kind)), *figures)
        grid.add_section()
    return grid


def _parts(table: BoardTable, widths: Mapping[str, int]) -> Grid:
    grid = _grid()
    grid.add_column("Team", overflow="fold", max_width=_NAME_WIDTH)
    for name, width in widths.items():
        grid.add_column(_text(name) + "\n" + _units(table), justify="right", overflow="fold", width=width)
    for kind, rows in table.sections.items():
        for row in rows:
            cells = (_cell(table, name, row, marks_best=kind == "team" and len(rows) > 1) for name in widths)
            grid.add_row(_text(_name(row, kind)), *cells)
        grid.add_section()
    return grid


def _parts_that_fit(table: BoardTable, width: int) -> Iterator[dict[str, int]]:
    """Split the logfiles into tables that fit the terminal, each with its column widths."""
    rows = [(kind, row) for kind, section in table.sections.items() for row in section]
    room = width - min(max(len("Team"), *(cell_len(_name(row, kind)) for kind, row in rows)), _NAME_WIDTH)
    fitting: dict[str, int] = {}
    for name in table.shown_parts:
        teams = max(min(cell_len(chosen_team(row, name) or ""), _NAME_WIDTH) for _, row in rows)
        figures = max(len(_cell(table, name, row).plain.partition("\n")[0]) for _, row in rows)
        needed = max(len(_units(table)), figures, min(max(cell_len(name), teams), room - _GUTTER))
        if fitting and sum(each + _GUTTER for each in (*fitting.values(), needed)) > room:
            yield fitting
            fitting = {}
        fitting[name] = needed
    if fitting:
        yield fitting


def _cell(table: BoardTable, name: str, row: Json, *, marks_best: bool = False) -> Text:
    """A logfile's figures, each bold where it is the best, over the team that a fusion chose."""
    if name not in parts_of(row):
        return Text("-")
    cell = Text()
    for column in (Column(measure, name) for measure in table.part_measures):
        figure = _figure(table, column, row)
        is_best = marks_best and table.is_best(column, figure)
        marked = "*" * column.is_counted(row) + figure
        padded = " " + marked.rjust(len(_PART_HEADINGS[column.measure])) if cell else marked
        cell.append(padded, "bold" if is_best else None)
    if team := chosen_team(row, name):
        cell.append("\n").append(_text(team, "dim"))
    return cell


def _units(table: BoardTable) -> str:
    return " ".join(_PART_HEADINGS[measure] for measure in table.part_measures)


def _name(row: Json, kind: str) -> str:
    return f"{row['team']} (baseline)" if kind == "baseline" else str(row["team"])


def _figure(table: BoardTable, column: Column, row: Json) -> str:
    return "-" if (value := column.value(row)) is None else table.text(column, value)


def _grid() -> Grid:
    return Grid(box=box.HORIZONTALS, show_edge=False, pad_edge=False, padding=(0, 0, 0, _GUTTER - 1))


def _text(text: str, style: str = "") -> Text:
    """Text in which neither Rich's markup nor terminal control codes take effect."""
    return Text(printable(text), style)

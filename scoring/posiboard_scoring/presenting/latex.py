"""The leaderboard as booktabs tables, in a file that compiles alone and also as part of a paper."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import accumulate, groupby, pairwise
from typing import NamedTuple

from posiboard_scoring.presenting.table import BoardTable, Column, Json, chosen_team

#: What fits on a page: lines of text, and points across.
_LINES, _PAGE_WIDTH = 60, 505
#: In points: the space between columns, the ranks, the widest that a name gets, and the narrowest column.
_GAP, _RANK_WIDTH, _NAME_WIDTH, _FIGURE_WIDTH = 8, 30, 125, 38

_START = r"""% Compile this file as it is, or \input it into a paper that loads booktabs.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\posiboardstart{}\def\posiboardend{}
\else
  \def\posiboardstart{\documentclass[a4paper]{article}\usepackage[margin=15mm]{geometry}%
    \usepackage{booktabs}\IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}%
    \begin{document}}\def\posiboardend{\end{document}}
\fi
\posiboardstart
% A character that pdfLaTeX is not set up for prints as its code point.
\providecommand{\posiboardchar}[2]{\ifdefined\Umathcode#1\else
  \ifcsname u8:\detokenize{#1}\endcsname#1\else[U+#2]\fi\fi}"""
_TABLE_START = r"""\begin{table*}[tp]
\centering\footnotesize\setlength{\tabcolsep}{4pt}
\ifdefined\Umathcode\else\fontencoding{T1}\selectfont\fi"""

_ESCAPES = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
}
_LIGATURE = re.compile(r"([-,'])(?=\1)")


class _Line(NamedTuple):
    text: str
    #: Its height, in lines of print.
    height: int = 1


def latex_text(text: str) -> str:
    """LaTeX that prints the text as it is."""

    def printed(character: str) -> str:
        if unicodedata.category(character) in ("Cc", "Cf"):
            return ""
        if ord(character) > 0xFF:
            return rf"\posiboardchar{{{character}}}{{{ord(character):04X}}}"
        return _ESCAPES.get(character, character)

    one_line = " ".join(unicodedata.normalize("NFC", text).split())
    return _LIGATURE.sub(r"\1{}", "".join(map(printed, one_line)))


def board_latex(board: Json, title: str = "Results") -> str:
    """The figures of a `board_json`. As in a paper, logfiles that do not fit go into further blocks below."""
    table = BoardTable(board)
    caption = f"{title}. Rules {table.rules}. The best of the teams in each column is in bold."
    if table.has("counted_logfile"):
        caption += " The score of the logfile that counts is underlined."
    if not table.rules:
        caption = title
    lines = [_START]
    for number, page in enumerate(_pages(table)):
        if number:
            lines.append(r"\clearpage")
        heading = rf"\caption{{{latex_text(caption)}}}" if number == 0 else r"(continued)\par"
        lines += [_TABLE_START, heading, *page, r"\end{table*}"]
    return "\n".join([*lines, r"\posiboardend", ""])


def _pages(table: BoardTable) -> Iterator[list[str]]:
    page: list[_Line] = []
    wrapped = cache(partial(_wrapped, room=_NAME_WIDTH, anchor="t", alignment=r"\raggedright"))
    for columns in _blocks(table):
        head = list(_head(table, columns))
        for rows in _rows_by_page(table, columns, wrapped, _LINES - _height(head)):
            tabular = [*head, *rows, _Line(r"\bottomrule"), _Line(r"\end{tabular}\par")]
            if page and _height(page) + _height(tabular) > _LINES:
                yield [line.text for line in page]
                page = []
            page += tabular
    yield [line.text for line in page]


def _blocks(table: BoardTable) -> Iterator[list[Column]]:
    """The columns that fit side by side. Those of a logfile stay together."""
    names = [_name(kind, row) for kind, rows in table.sections.items() for row in rows]
    name_width = min(max(map(_width, ["Team", *names])), _NAME_WIDTH)
    block: list[Column] = []
    for columns in _by_part(table.columns).values():
        if block and _RANK_WIDTH + name_width + _room(table, [*block, *columns]) + 2 * _GAP > _PAGE_WIDTH:
            yield block
            block = []
        block += columns
    yield block


def _by_part(columns: Sequence[Column]) -> dict[str | None, list[Column]]:
    return {part: list(each) for part, each in groupby(columns, key=lambda column: column.part)}


def _head(table: BoardTable, columns: Sequence[Column]) -> Iterator[_Line]:
    parts = _by_part(columns)
    yield _Line(rf"\medskip\begin{{tabular}}{{rl{'r' * len(columns)}}}")
    yield _Line(r"\toprule")
    if table.shown_parts:
        yield _spanning(table, [(name or "Overall", each) for name, each in parts.items()], "b")
        ends = list(accumulate(map(len, parts.values()), initial=2))
        yield _Line("".join(rf"\cmidrule(lr){{{start + 1}-{end}}}" for start, end in pairwise(ends)), 0)
    yield _line("Rank", "Team", *(latex_text(_heading(table, column)) for column in columns))


def _rows_by_page(
    table: BoardTable, columns: Sequence[Column], wrapped: Callable[[str], _Line], height: int
) -> Iterator[list[_Line]]:
    page: list[_Line] = []
    for kind, rows in table.sections.items():
        for place, row in enumerate(rows):
            name = wrapped(_name(kind, row))
            cells = (_cell(table, column, row, ranked=kind == "team") for column in columns)
            lines = [_line(str(row.get("rank", "")), name.text, *cells)._replace(height=name.height)]
            if kind == "fusion" and row.get("logfiles") and table.shown_parts:
                chosen = [
                    (chosen_team(row, part or "") or "", each) for part, each in _by_part(columns).items()
                ]
                lines.append(_spanning(table, chosen, "t", r"\scriptsize "))
            if page and _height(page) + _height(lines) > height:
                yield page
                page = []
            page += [_Line(r"\midrule")] * (not page or not place) + lines
    yield page


def _name(kind: str, row: Json) -> str:
    is_unmarked = kind == "baseline" and not row["team"].lower().startswith(kind)
    return str(row["team"] + " (baseline)" * is_unmarked)


def _heading(table: BoardTable, column: Column) -> str:
    return f"{table.title(column)} ({column.unit})"


def _room(table: BoardTable, columns: Sequence[Column]) -> float:
    """The width available for text across these columns."""
    return sum(max(_width(_heading(table, each)), _FIGURE_WIDTH) + _GAP for each in columns) - _GAP


def _cell(table: BoardTable, column: Column, row: Json, *, ranked: bool) -> str:
    if (value := column.value(row)) is None:
        return "--"
    text = table.text(column, value)
    if ranked and table.is_best(column, text):
        text = rf"\textbf{{{text}}}"
    return rf"\underline{{{text}}}" if column.is_counted(row) else text


def _spanning(
    table: BoardTable, texts: Sequence[tuple[str, Sequence[Column]]], anchor: str, size: str = ""
) -> _Line:
    """A line with each text across its columns."""
    cells = [(_wrapped(text, _room(table, each), anchor, r"\centering"), len(each)) for text, each in texts]
    line = _line("", "", *(rf"\multicolumn{{{count}}}{{c}}{{{size}{cell.text}}}" for cell, count in cells))
    return line._replace(height=max(cell.height for cell, _ in cells))


def _wrapped(text: str, room: float, anchor: str, alignment: str) -> _Line:
    """Text that is wider than its room gets several lines. A word that is too wide breaks anywhere."""
    if _width(text) <= room:
        return _Line(latex_text(text))
    words = (
        latex_text(word) if _width(word) <= room else r"\allowbreak{}".join(map(latex_text, word))
        for word in unicodedata.normalize("NFC", text).split()
    )
    box = rf"\parbox[{anchor}]{{{room:.0f}pt}}{{{alignment}\strut {' '.join(words)}\strut}}"
    return _Line(box, math.ceil(1.3 * _width(text) / room))


def _width(text: str) -> float:
    """An overestimate of a text's width, in points."""

    def of(character: str) -> float:
        if ord(character) > 0x17F:
            # It may print as its code point.
            return 48
        if character in "MWmw%@ÆæŒœ¼½¾©®":
            return 9
        if character in " .,:;!'()fijlrt":
            return 3.4
        return 4.8 if character.isascii() and (character.islower() or character.isdigit()) else 6.8

    return sum(map(of, text))


def _height(lines: Sequence[_Line]) -> int:
    return sum(line.height for line in lines)


def _line(*cells: str) -> _Line:
    return _Line(" & ".join(cells) + r" \\")

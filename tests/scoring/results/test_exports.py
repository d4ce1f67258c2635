import csv
import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

from posiboard_scoring.presenting.board_json import board_json, standings_json
from posiboard_scoring.presenting.latex import board_latex, latex_text
from posiboard_scoring.presenting.selection import Selection
from posiboard_scoring.presenting.spreadsheet import board_csv, csv_text, point_errors_csv
from posiboard_scoring.presenting.table import BoardTable
from posiboard_scoring.presenting.tracks import tracks_geojson, tracks_kml
from posiboard_scoring.report.table import table_html
from posiboard_scoring.rules import IPIN2016, IPIN2023
from posiboard_scoring.scoring.precision import SCORE_ONLY, TABLE
from posiboard_scoring.scoring.ranking import build_board
from posiboard_scoring.scoring.standings import Standings
from tests.support.results import AWKWARD_NAMES, LOCAL_RULES, compile_latex, entry, local_walk, walk

KML = {"": "http://www.opengis.net/kml/2.2"}


def read_csv(text):
    return list(csv.DictReader(io.StringIO(text)))


def close_board(**options):
    scores = {"later": 5.854, "zero": 0, "tie 1": 3, "tie 2": 3, "sooner": 5.851}
    entries = [entry(team, logfile01=[score] * 4) for team, score in scores.items()]
    return build_board(entries, IPIN2016, baselines=[entry("knn", logfile01=[8] * 4)], **options)


def test_csv_has_the_order_and_figures_of_the_json():
    rows = read_csv(board_csv(board_json(close_board(precision=replace(TABLE, hides_short_logfiles=False)))))
    assert [(row["rank"], row["team"], float(row["score"]), row["kind"]) for row in rows] == [
        ("1", "zero", 0, "team"),
        ("2", "tie 1", 3, "team"),
        ("3", "tie 2", 3, "team"),
        ("4", "sooner", 5.85, "team"),
        ("5", "later", 5.85, "team"),
        ("", "Best XY", 0, "fusion"),
        ("", "Best Floor", 0, "fusion"),
        ("", "knn", 8, "baseline"),
    ]
    assert (rows[5]["logfile01_team"], rows[0]["rules"]) == ("zero", IPIN2016.describe())


def test_latex_has_that_order_with_the_best_in_bold():
    source = board_latex(board_json(close_board(precision=replace(TABLE, hides_short_logfiles=False))))
    assert re.findall(r"^(\d) & (.+?) & (.+?) &", source, re.MULTILINE) == [
        ("1", "zero", r"\textbf{0.00}"),
        ("2", "tie 1", "3.00"),
        ("3", "tie 2", "3.00"),
        ("4", "sooner", "5.85"),
        ("5", "later", "5.85"),
    ]
    assert IPIN2016.describe() in source


def test_a_board_of_scores_alone_exports_nothing_else():
    shown = board_json(close_board(precision=SCORE_ONLY))
    assert list(read_csv(board_csv(shown))[0]) == ["rank", "team", "score", "kind", "rules"]
    assert "4 & later & 5.9 \\\\" in board_latex(shown)


def test_a_logfile_that_a_team_did_not_try_is_left_empty():
    shown = board_json(build_board([entry("A", first=[1]), entry("B", second=[2])], IPIN2023))
    assert [row["second_mean"] for row in read_csv(board_csv(shown))[:2]] == ["", "2.0"]
    assert "& -- & -- & -- \\\\" in board_latex(shown)


def test_under_ipin2023_exports_have_each_logfiles_score_and_say_which_counts():
    shown = board_json(build_board([entry("A", first=[1, 9], second=[2, 4])], IPIN2023))
    [row, *_] = read_csv(board_csv(shown))
    assert (row["first_score"], row["second_score"], row["counted_logfile"]) == ("9.0", "4.0", "second")
    assert r"\textbf{9.00} & \textbf{5.00}" in board_latex(shown)
    assert r"\underline{\textbf{4.00}} & \textbf{3.00}" in board_latex(shown)


def test_a_board_of_one_logfile_shows_its_figures_once_and_keeps_its_csv_columns():
    shown = board_json(build_board([entry("A", run=[1, 2]), entry("B", run=[3, 4])], IPIN2016))
    for text in (board_latex(shown), table_html(BoardTable(shown), {})):
        assert [text.count("3.50"), text.count("Overall"), text.count("taken from")] == [1, 0, 0]
    assert read_csv(board_csv(shown))[1]["run_mean"] == "3.5"


def test_one_logfile_out_of_several_keeps_its_columns():
    board = build_board([entry("A", run=[1, 2], other=[8])], IPIN2016)
    assert BoardTable(board_json(board, selection=Selection(("run",)))).shown_parts == ["run"]


def test_a_csv_that_is_written_row_by_row_equals_the_whole_one():
    board = build_board([entry("Zoë", one=[1, 2]), entry("B", two=[3, 4])], IPIN2023)
    selection = Selection(("one", "two", "untried"))
    lazy = standings_json(Standings.of(board, selection.logfiles, {}), selection)
    assert board_csv(lazy) == board_csv(board_json(board, selection=selection))
    assert board_csv(lazy).startswith("\N{BYTE ORDER MARK}")


def test_point_errors_in_local_metres_have_x_and_y_and_no_floor_that_was_not_given():
    [row, *_] = read_csv(point_errors_csv([("A", {"run": local_walk()})], LOCAL_RULES))
    assert [row[key] for key in ("x", "y", "estimated_y", "floor", "error")] == [
        "0.0",
        "0.0",
        "3.0",
        "",
        "3.0",
    ]


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1"])
def test_a_formula_stays_text_in_csv_and_a_negative_number_a_number(name):
    [[text, number]] = csv.reader(io.StringIO(csv_text([[name, -1]])))
    assert (text[0], number) == ("'", "-1")


def test_latex_prints_names_as_they_are():
    assert latex_text(r"a_b & 50% \x--") == r"a\_b \& 50\% \textbackslash{}x-{}-"


@pytest.mark.parametrize("inside_a_paper", [False, True])
def test_latex_compiles_whatever_the_names(tmp_path, inside_a_paper):
    latin = "".join(map(chr, range(0x21, 0x180)))
    names = [
        *AWKWARD_NAMES,
        r"\input{x}",
        "[1]*",
        "北京 Ωμέγα Москва 🙂",
        "a\n\nb",
        *re.findall(".{1,20}", latin),
    ]
    entries = [
        entry(name, **{f"log_{i}#": [place + i] for i in range(9)}) for place, name in enumerate(names)
    ]
    source = board_latex(board_json(build_board(entries, IPIN2016)), "R&D #1")
    if inside_a_paper:
        (tmp_path / "table.tex").write_text(source, encoding="utf-8")
        source = r"\documentclass{article}\usepackage{booktabs}"
        source += r"\begin{document}\input{table}\typeout{AFTER}\end{document}"
    assert ("AFTER" in compile_latex(source, tmp_path)) == inside_a_paper


@pytest.mark.parametrize("teams", [0, 150])
def test_latex_fits_its_pages(tmp_path, teams):
    entries = [entry(f"Team {i}", **{f"logfile{j:02}": [i] for j in range(20)}) for i in range(teams)]
    log = compile_latex(board_latex(board_json(build_board(entries, IPIN2016))), tmp_path)
    assert "Overfull" not in log
    assert "too large" not in log


@pytest.mark.parametrize("rules", [IPIN2016, IPIN2023])
def test_latex_fits_its_pages_with_names_of_sixty_characters(tmp_path, rules):
    starts = ["W" * 60, "Institute of Indoor Positioning and Navigation of Castellón!", "北" * 60, "m_" * 30]
    names = [f"{start[:58]}{number:02}" for number in range(8) for start in starts]
    logfiles = [f"5dd3d7732a57a3435659{number:04}" for number in range(7)]
    entries = [
        entry(name, **{each: [1000 + (place - 3 * at) % 32] for at, each in enumerate(logfiles)})
        for place, name in enumerate(names)
    ]
    log = compile_latex(board_latex(board_json(build_board(entries, rules))), tmp_path)
    assert "Overfull" not in log
    assert "too large" not in log


def test_point_errors_come_with_their_landmark_and_estimate():
    walks = {"logfile01": walk(3, estimated_floors=(0, 0, 0, 1), building=None)}
    rows = read_csv(point_errors_csv([("=1+1", walks)], IPIN2016))
    assert [round(float(row["error"])) for row in rows] == [3, 3, 18, 3]
    third = rows[2]
    assert (third["team"], third["landmark"], third["floor"], third["estimated_floor"]) == (
        "'=1+1",
        "3",
        "1",
        "0",
    )
    assert (third["building"], third["rules"]) == ("", IPIN2016.describe())


def test_geojson_has_a_line_for_each_stay_on_a_floor_with_the_longitude_first():
    found = json.loads(tracks_geojson([("A", {"logfile01": walk(estimated_floors=(0, 0, 0, 1))})], IPIN2016))
    lines, points = found["features"][:2], found["features"][2:]
    assert [(line["properties"]["floor"], len(line["geometry"]["coordinates"])) for line in lines] == [
        (0, 3),
        (1, 2),
    ]
    assert (len(points), points[0]["geometry"]) == (4, {"type": "Point", "coordinates": [-3, 40]})
    assert found["rules"] == IPIN2016.describe()


def test_names_stay_text_in_kml():
    root = ElementTree.fromstring(tracks_kml([(name, {"a\x01": walk()}) for name in AWKWARD_NAMES], IPIN2016))
    assert tuple(name.text for name in root.findall("Document/Folder/name", KML)) == AWKWARD_NAMES
    assert root.find(".//Point/coordinates", KML).text == "-3.000000000,40.000000000"
    assert IPIN2016.describe() in root.find("Document/description", KML).text

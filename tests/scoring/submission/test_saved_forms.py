"""A submission reads the same, whichever program saved it."""

import csv as quoting
import gzip
import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from posiboard_scoring import score_files
from posiboard_scoring.public_site import PublicSite, Span
from posiboard_scoring.submission.reading import uploads_at
from tests.support.estimates import (
    ONE_LOGFILE,
    SITE,
    TRACKS,
    as_lists,
    csv,
    frame,
    frames,
    read,
    refusal,
    walk,
    zipped,
)

CLEAN = csv()
HEADER, BODY = CLEAN.split("\n", 1)
R_STYLE = {"quoting": quoting.QUOTE_NONNUMERIC}


def r_rows(table):
    return table.set_axis([str(row + 1) for row in range(len(table))])


def labelled(first, second):
    return CLEAN.replace("logfile01", first).replace("logfile02", second)


def savetxt(table, **options):
    buffer = io.StringIO()
    np.savetxt(buffer, table.to_numpy(), **options)
    return buffer.getvalue()


def numbered(table):
    return pd.DataFrame(table.to_numpy())


ONE_FILE = {
    "clean": CLEAN,
    "no header and no last newline": BODY.strip(),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "Python's csv on Windows": CLEAN.replace("\n", "\r\r\n"),
    "Excel with sep=": "sep=;\n" + csv(sep=";", decimal=","),
    "Excel with sep= and no header": "sep=;\n" + csv(sep=";", decimal=",", header=False),
    "Excel with quoted decimal commas": csv(decimal=","),
    "Excel with trailing separators": CLEAN.replace("\n", ",,,\n") + ",,,,,,,,\n" * 3,
    "Excel from cell B3": ",,,,,,\nRun 2,,,,,,\n" + "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "Excel from column B with no header": "".join(f",{line}\n" for line in BODY.splitlines()),
    "Excel's Unicode text": csv(sep="\t", decimal=",").replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-le"),
    "UTF-16, big end first": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "a Western title": ("Équipe n° 3\n" + CLEAN).encode("cp1252"),
    "a Japanese title": ("推定結果\n" + CLEAN).encode("shift_jis"),
    "a title that names columns": "Estimates: time, latitude, longitude, floor\n" + CLEAN,
    "a title with numbers, and no header": "Team 3 run 2 with k 7\n" + BODY,
    "a footer": CLEAN + "\nExported 2024-05-01 10:00\n",
    "a row of units": f"{HEADER}\n,s,deg,deg,-,-\n{BODY}",
    "comments among the rows": CLEAN.replace("\nlogfile02", "\n#logfile02,0.012,1,2,3,4\nlogfile02", 1),
    "PowerShell": ("#TYPE System.Management.Automation.PSCustomObject\n" + csv(quoting=1)).encode("utf-16"),
    "R's write.csv": csv(r_rows(frame()), index=True, **R_STYLE),
    "R's write.csv2": csv(r_rows(frame()), index=True, sep=";", decimal=",", **R_STYLE),
    "R's write.table": csv(r_rows(frame()), index=True, index_label=False, sep=" ", **R_STYLE),
    "R's write.table with commas and no quotes": csv(r_rows(frame()), index=True, index_label=False),
    "R's write.table with no header": csv(r_rows(frame()), index=True, header=False, sep=" ", **R_STYLE),
    "R's mended names": "Log.file,Time..s.,Lat,Long,Floor.ID,Building.ID\n" + BODY,
    "MATLAB's unnamed table": "Var1,Var2,Var3,Var4,Var5,Var6\n" + BODY,
    "pandas with a named index": csv(index=True, index_label="id"),
    "pandas with an index and no header": csv(index=True, header=False),
    "pandas with spaces and a shuffled index": csv(frame()[::-1], index=True, sep=" "),
    "pandas with two index levels": csv(frame().set_index(["logfile", "timestamp"]), index=True),
    "pandas printed": frame().to_string(float_format="{:.9f}".format),
    "other columns, with gaps": csv(frame().assign(accuracy=np.nan, note='a, "b"', time="10:00")),
    "columns in another order": csv(frame().iloc[:, ::-1]),
    "Spanish headings": "fichero,tiempo,latitud,longitud,planta,edificio\n" + BODY,
    "a header with a separator of its own": HEADER + "\n" + BODY.replace(",", "\t"),
    "bars": csv(sep="|"),
    "rows backwards": csv(frame()[::-1]),
    "every row twice": CLEAN + BODY,
    "joined files": "".join("\ufeff" + csv(part) for _, part in frame().groupby("logfile")) + "\x1a",
    "logfile numbers": labelled("1", "2"),
    "logfile numbers with no header": labelled("1", "02").split("\n", 1)[1],
    "logfile numbers from NumPy": savetxt(frame().assign(logfile=lambda t: t.logfile.str[-1].astype(int))),
    "logfile paths": labelled("C:\\data\\logfile01.txt", "../evaluation/Logfile_2.TXT"),
    "gzip": gzip.compress(CLEAN.encode()),
    "a ZIP in a ZIP": zipped({"inner.zip": zipped({"all.csv": CLEAN})}),
}
EACH_LOGFILE = {
    "writematrix": lambda table: csv(table, header=False),
    "save -ascii -double": lambda table: savetxt(table, fmt="%25.16e", delimiter=""),
    "save -ascii -tabs": lambda table: savetxt(table, fmt="%24.16e", delimiter="\t", newline="\t\n"),
    "Octave's text": lambda table: "# name: M\n# type: matrix\n# rows: 25\n# columns: 5\n" + savetxt(table),
    "savetxt with a header": lambda table: savetxt(table.iloc[:, ::-1], header="building floor lon lat t"),
    "savetxt with commas": lambda table: savetxt(table, delimiter=",", header=", ".join(table), footer="end"),
    "savetxt with commas in the header alone": lambda t: savetxt(
        t.iloc[:, ::-1], header="bld,floor,lon,lat,t"
    ),
    "MATLAB comments": lambda table: "% kNN, k = 7\n% time (s) lat lon floor building\n" + savetxt(table),
    "pandas with unnamed columns": lambda table: csv(numbered(table)),
    "pandas with unnamed columns and an index": lambda t: csv(
        numbered(t).set_axis(t.index * 3 + 7), index=True
    ),
    "pandas appending unnamed columns": lambda table: csv(numbered(table[:9])) + csv(numbered(table[9:])),
    "R's unnamed matrix": lambda t: csv(r_rows(t).set_axis([f"V{n}" for n in "12345"], axis=1), index=True),
}


@pytest.mark.parametrize("form", ONE_FILE)
def test_one_file_reads_as_the_clean_one(form):
    checked = read(ONE_FILE[form])
    assert as_lists(checked.estimates) == as_lists(TRACKS)
    assert checked.warnings == []


@pytest.mark.parametrize("form", EACH_LOGFILE)
def test_a_file_for_each_logfile_reads_as_the_clean_one(form):
    files = {f"{name}.csv": EACH_LOGFILE[form](table) for name, table in frames().items()}
    assert as_lists(read(files).estimates) == as_lists(TRACKS)


@pytest.mark.parametrize(
    "pattern",
    [
        "LOGFILE0{}.CSV",
        "run 2\\logfile0{}.txt",
        "./a/b/c/logfile0{}.txt.csv",
        "team7_logfile_{}_estimates (1).csv",
        "logfile0{}/estimates.csv",
        "{}.csv",
    ],
)
def test_a_file_in_a_zip_is_named_after_its_logfile(pattern):
    files = {pattern.format(name[-1]): csv(table) for name, table in frames().items()}
    assert as_lists(read(zipped(files)).estimates) == as_lists(TRACKS)


def test_other_files_beside_the_estimates_are_passed_over_with_a_warning():
    others = {"README.txt": "1, 2, 3, 4, 5", "notes.txt": "kNN", "logfile01.png": b"\x89PNG", "Thumbs.db": ""}
    checked = read({"run.zip": zipped({"all.csv": CLEAN, **others})})
    assert as_lists(checked.estimates) == as_lists(TRACKS)
    assert [warning.split(": ")[1] for warning in checked.warnings] == [
        "run.zip/README.txt, run.zip/notes.txt, run.zip/logfile01.png"
    ]


def test_a_folder_gives_its_files_without_hidden_ones(tmp_path):
    (tmp_path / "sub").mkdir()
    for name in ("sub/b.csv", "a.csv", ".DS_Store", "~$a.csv"):
        (tmp_path / name).write_text(name)
    assert [(each.name, each.data) for each in uploads_at(tmp_path)] == [
        ("a.csv", b"a.csv"),
        ("sub/b.csv", b"sub/b.csv"),
    ]


def test_the_only_logfile_needs_no_name():
    text = csv(frames()["logfile01"], header=False)
    assert list(read({"final_v2.csv": text}, ONE_LOGFILE).estimates) == ["logfile01"]
    assert "not in this phase" in refusal({"logfile02.csv": text}, ONE_LOGFILE)


@pytest.mark.parametrize(
    ("separator", "thousands", "decimal"), [(",", ",", "."), (";", ".", ","), (";", "'", ".")]
)
def test_times_may_group_their_thousands(separator, thousands, decimal):
    span = Span(995.012, 1005.012)
    table = pd.DataFrame(walk(span).columns())
    table["time"] = [f"{time:_.3f}".replace(".", decimal).replace("_", thousands) for time in table.time]
    checked = read(csv(table, sep=separator, decimal=decimal), PublicSite({"a": span}))
    assert as_lists(checked.estimates) == as_lists({"a": walk(span)})


def test_a_long_file_with_one_odd_line_keeps_its_values_and_line_numbers():
    span = Span(0.012, 4000.012)
    lines = csv(pd.DataFrame(walk(span).columns())).splitlines()
    lines.insert(4000, "# the lift")
    assert as_lists(read("\n".join(lines), PublicSite({"a": span})).estimates) == as_lists({"a": walk(span)})
    lines[7500] = lines[7500].replace(",20", ",20.5")
    assert refusal("\n".join(lines), PublicSite({"a": span})).startswith("run.csv, line 7501: building")


@given(
    order=st.permutations(range(6)),
    rows=st.permutations(range(len(frame()))),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", " .", " ,", ",,", "|."]),
    quotes=st.sampled_from([quoting.QUOTE_MINIMAL, quoting.QUOTE_ALL, quoting.QUOTE_NONNUMERIC]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.text("abcÉéñßü ,;-", max_size=20),
    index=st.booleans(),
)
def test_any_mix_of_habits_reads_as_the_clean_file(
    order, rows, marks, quotes, newline, encoding, title, index
):
    text = csv(frame().iloc[rows, order], sep=marks[0], decimal=marks[1], quoting=quotes, index=index)
    data = f"{title}\n{text}".replace("\n", newline).encode(encoding)
    assert as_lists(read(data).estimates) == as_lists(TRACKS)


@given(st.lists(st.floats(-89, 89).filter(lambda value: abs(value) > 1e-3), min_size=16, max_size=16))
def test_every_digit_of_a_position_is_kept(longitudes):
    table = frames()["logfile02"]
    table.loc[1:, "longitude"] = longitudes
    site = PublicSite({"logfile02": SITE.spans["logfile02"]})
    for text in (csv(table), "# slow\n" + csv(table, decimal=",")):
        assert read(text, site).estimates["logfile02"].longitude.tolist() == table.longitude.tolist()


def test_every_awkward_sample_scores_as_the_clean_file(reference_data):
    awkward = reference_data / "awkward"
    expected = json.loads((awkward / "expected.json").read_text())
    board = score_files(sorted((awkward / "same").iterdir()), awkward / "evaluation")
    assert len(board.rows) == 16
    for row in board.rows:
        found = (row.score, row.overall.mean, row.overall.floor_hit_rate, row.logfiles["logfile02"].mean)
        wanted = [
            *(expected[key] for key in ("score", "mean", "floor_hit_rate")),
            expected["logfiles"]["logfile02"]["mean"],
        ]
        assert found == pytest.approx(wanted, abs=1e-4), row.team


@pytest.mark.parametrize("decimal", [".", ","])
def test_blank_lines_and_quoted_decimal_commas_keep_values_and_line_numbers(decimal):
    span = Span(0.012, 4000.012)
    lines = csv(pd.DataFrame(walk(span).columns()), decimal=decimal).splitlines()
    checked = read("\n\n".join(lines), PublicSite({"a": span}))
    assert as_lists(checked.estimates) == as_lists({"a": walk(span)})
    lines[7500] += ".5"
    assert refusal("\n\n".join(lines), PublicSite({"a": span})).startswith("run.csv, line 15001: building")

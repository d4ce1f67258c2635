import csv
import io

import pytest
from click.testing import CliRunner

from posiboard.cli.main import main
from posiboard_scoring.floormap import format_calibrations
from tests.support.results import plan
from tests.support.walks import estimates_csv, logfile_text


@pytest.fixture
def score(tmp_path, monkeypatch):
    """Runs `posiboard score` on two teams, in a folder of its own."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "truth").mkdir()
    for walk in (1, 2):
        (tmp_path / f"truth/logfile0{walk}.txt").write_bytes(logfile_text(walk))
    for team, metres in {"near": 1, "far": 4}.items():
        (tmp_path / f"{team}.csv").write_bytes(estimates_csv(metres))
    return lambda *options: CliRunner().invoke(
        main, ["score", *options, "far.csv", "near.csv", "--truth", "truth"]
    )


def test_the_report_and_the_exports_are_written_and_the_board_is_still_printed(score, tmp_path):
    (tmp_path / "maps").mkdir()
    (tmp_path / "maps/plan.png").write_bytes(plan().data)
    (tmp_path / "maps/site.cal").write_text(format_calibrations([plan().calibration]))
    result = score("--json", "--report", "report.html", "--maps", "maps", "--export", "out/tables")
    assert (result.exit_code, result.stdout) == (0, score("--json").stdout)
    assert '<section id="team-1">\n<h2>near</h2>' in (tmp_path / "report.html").read_text(encoding="utf-8")
    written = {path.name: path.read_text() for path in (tmp_path / "out/tables").iterdir()}
    assert len(written) == 5
    assert all("ipin2016: third quartile" in text for text in written.values())
    assert len(list(csv.DictReader(io.StringIO(written["point-errors.csv"])))) == 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--report"], "HTML file"),
        (["--export"], "is a file"),
        (["--maps", "truth"], "give --report"),
        (["--report", "nowhere/report.html"], "no folder nowhere"),
    ],
)
def test_a_slip_gets_a_message_and_overwrites_no_submission(score, tmp_path, options, cause):
    result = score(*options)
    assert result.exit_code != 0
    assert cause in result.stderr
    assert (tmp_path / "far.csv").read_bytes() == estimates_csv(4)

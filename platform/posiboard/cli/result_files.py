"""The files that `posiboard score` can write."""

from collections.abc import Mapping
from pathlib import Path

from posiboard.cli.files import written_whole
from posiboard_scoring.board_json import board_json
from posiboard_scoring.exports.latex import board_latex
from posiboard_scoring.exports.spreadsheet import board_csv, point_errors_csv
from posiboard_scoring.exports.tracks import tracks_geojson, tracks_kml
from posiboard_scoring.floormap import read_floor_maps
from posiboard_scoring.intervals import with_intervals
from posiboard_scoring.report.offline import offline_html
from posiboard_scoring.report.scored_files import ScoredFiles


def write_report(scored: ScoredFiles, path: Path, maps: Path | None) -> None:
    _write({path: offline_html(scored.board, scored.walks, read_floor_maps(maps) if maps else ())})


def write_exports(scored: ScoredFiles, folder: Path) -> None:
    board, walks = scored.board, scored.walks.items()
    shown = with_intervals(board_json(board), board)
    folder.mkdir(parents=True, exist_ok=True)
    _write(
        {
            folder / "leaderboard.csv": board_csv(shown),
            folder / "leaderboard.tex": board_latex(shown),
            folder / "point-errors.csv": point_errors_csv(walks, board.rules),
            folder / "tracks.kml": tracks_kml(walks, board.rules),
            folder / "tracks.geojson": tracks_geojson(walks, board.rules),
        }
    )


def _write(texts: Mapping[Path, str]) -> None:
    for path, text in texts.items():
        with written_whole(path) as file:
            file.write(text.encode())

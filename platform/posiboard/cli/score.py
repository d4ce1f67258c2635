"""`posiboard score`: a leaderboard with no server."""

import json
from pathlib import Path

import click

from posiboard.cli.rule_options import EXISTING, chosen_rules, site_options, warn


@click.command("score")
@click.argument("submissions", metavar="SUBMISSION...", nargs=-1, required=True, type=EXISTING)
@click.option(
    "--truth",
    required=True,
    type=EXISTING,
    help="A folder of logfiles with landmarks, one such logfile, or one ground-truth CSV.",
)
@site_options
@click.option("--floor-penalty", type=float, metavar="METRES", help="In place of the rules' penalty.")
@click.option("--building-penalty", type=float, metavar="METRES", help="In place of the rules' penalty.")
@click.option(
    "--percentile", type=float, metavar="P", help="The percentile that is the score, in place of 75."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON, unrounded and with every point error.")
def score_command(
    submissions: tuple[Path, ...],
    truth: Path,
    preset: str,
    train: Path | None,
    as_json: bool,
    **numbers: float | None,
) -> None:
    """Score and rank submissions, with no server.

    Each SUBMISSION is a CSV file, a ZIP or a folder, and is a team named after it. Of two that tie, the one
    given first ranks higher.
    """
    # Imported here, since `posiboard --help` loads every command's module.
    from posiboard_scoring.board_json import board_json
    from posiboard_scoring.offline import score_files

    board = score_files(submissions, truth, chosen_rules(preset, **numbers), train=train, warn=warn)
    if as_json:
        click.echo(json.dumps(board_json(board, point_errors=True)))
    else:
        from posiboard.cli.tables import print_board

        print_board(board_json(board))

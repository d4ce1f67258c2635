from pathlib import Path

import click

from posiboard.cli.options import EXISTING


@click.command("trial")
@click.argument("url")
@click.option(
    "--train",
    required=True,
    type=EXISTING,
    help="Folder of training logfiles, with landmarks.",
)
def trial_command(url: str, train: Path) -> None:
    """Run a Wi-Fi kNN through the EvaalAPI trial at URL. On a scoring trial, this spends the try."""
    from posiboard_baselines.live import run_knn_trial
    from posiboard_scoring.evaal import Trial

    click.echo("Learning from the training walks, then running the trial.", err=True)
    with Trial(url) as trial:
        state = run_knn_trial(trial, train)
        count = len(trial.estimates().splitlines()) - 1
    click.echo(f"The trial {'timed out' if state.timed_out else 'finished'}, with {count:,} estimates.")
    if state.timed_out:
        raise SystemExit(1)

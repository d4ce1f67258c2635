"""`posiboard gsm-study`: the GSM paper's experiment in a simulated building."""

import sys

import click

from posiboard_baselines.simulator.scenario import LIMITS


@click.command("gsm-study", context_settings={"show_default": True})
@click.option("--seed", type=click.IntRange(*LIMITS["seed"]), default=0, help="The seed of the first run.")
@click.option("--runs", type=click.IntRange(1, 100), default=5, help="Runs to average, each with new masts.")
def gsm_study_command(seed: int, runs: int) -> None:
    """Repeat the GSM paper's experiment on simulated data, and show each step beside the paper's figures."""
    from posiboard_baselines.simulator.gsm_study import run_study, study_table

    seeds = range(seed, seed + runs)
    with click.progressbar(seeds, label="Simulating", file=sys.stderr, hidden=not sys.stderr.isatty()) as bar:
        results = [run_study(each) for each in bar]
    click.echo(study_table(results))
    click.echo(
        "\nEach cell has the simulated figure, then the paper's in brackets where its text gives one.\n"
        "The simulated radio is set so that step 1 resembles the paper's. No real GSM data is used."
    )

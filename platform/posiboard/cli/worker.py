import click

from posiboard.cli.processes import Workers, wait_for_stop_signal
from posiboard.cli.site import open_site


@click.command("worker")
@click.option(
    "--scoring",
    type=click.IntRange(0, 64),
    default=1,
    show_default=True,
    help="Processes for teams' submissions.",
)
@click.option(
    "--bulk",
    type=click.IntRange(0, 64),
    default=1,
    show_default=True,
    help="Processes for imports, rescoring, baselines and mail.",
)
def worker_command(scoring: int, bulk: int) -> None:
    """Run Celery workers for a production site."""
    with open_site():
        from posiboard.core.models import Lane

    with Workers([Lane.SCORING.value] * scoring + [Lane.BULK.value] * bulk):
        click.echo(f"Workers are starting: {scoring} for scoring and {bulk} for long jobs.")
        wait_for_stop_signal()

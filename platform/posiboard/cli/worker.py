import socket

import click

from posiboard.cli.processes import Workers, keep_children_small, stop_signal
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
    help="Processes for new logfiles, rescoring, baselines and mail.",
)
@click.option(
    "--check", is_flag=True, help="Start nothing, and fail unless a worker on this machine is alive."
)
def worker_command(scoring: int, bulk: int, check: bool) -> None:
    """Run Celery workers for a production site."""
    if check:
        _require_a_live_worker()
        return
    if not scoring + bulk:
        raise click.UsageError("--scoring and --bulk cannot both be 0.")
    with open_site():
        from posiboard.core.models import Lane

    stop = stop_signal()
    keep_children_small()
    with Workers([Lane.SCORING.value] * scoring + [Lane.BULK.value] * bulk):
        click.echo(f"Workers are starting: {scoring} for scoring and {bulk} for long jobs.")
        stop.wait()


def _require_a_live_worker() -> None:
    with open_site(migrate=False):
        from posiboard.operations.status import live_workers

        if not live_workers().filter(worker__endswith=f"@{socket.gethostname()}").exists():
            raise click.ClickException("No worker on this machine has shown life lately.")

from pathlib import Path

import click

from posiboard.cli.files import written_whole
from posiboard.cli.options import EXISTING
from posiboard.cli.site import open_site
from posiboard_scoring.errors import InputError


@click.command("import")
@click.argument("bundle", type=EXISTING)
@click.option("--publish", is_flag=True, help="Make it public at once.")
@click.option("--slug", help="Import it under this name, in place of the bundle's own.")
@click.option(
    "--organizer",
    "addresses",
    multiple=True,
    metavar="EMAIL",
    help="An account that organizes it.  [default: the site's operators]",
)
def import_command(bundle: Path, publish: bool, slug: str | None, addresses: tuple[str, ...]) -> None:
    """Create a competition from a bundle: a folder or a ZIP."""
    with open_site():
        from posiboard.accounts.models import User
        from posiboard.bundles.services.importing import bundle_at, import_bundle, passed_over
        from posiboard.competitions.schedule import giveaways
        from posiboard.datasets.files import passed_over_in_words
        from posiboard.organizer.reports import reports_on

        wanted = {address.lower() for address in addresses}
        organizers = (
            User.objects.filter(email__in=wanted) if wanted else User.objects.filter(is_superuser=True)
        )
        if unknown := wanted - {user.email for user in organizers}:
            raise InputError(f"No account has the address {', '.join(sorted(unknown))}.")
        with bundle_at(bundle) as files:
            competition = import_bundle(files, None, publish=publish, slug=slug, organizers=organizers)
            if others := passed_over(files, competition):
                click.echo(passed_over_in_words(others), err=True)
        logfiles = list(competition.logfiles.defer("fingerprint"))
        for warning in giveaways(competition.phases.all()):
            click.echo(f"Warning: {warning}", err=True)
        for report in reports_on(competition, logfiles):
            for finding in report.findings:
                click.echo(
                    f"Note on {report.logfile.role}/{report.logfile.original_name}: {finding}", err=True
                )
    state = (
        f"It is public at /competitions/{competition.slug}/"
        if publish
        else f"Review and publish it at /organize/{competition.slug}/"
    )
    click.echo(f"Imported {competition.slug}, with {len(logfiles)} logfiles. {state}")


@click.command("export")
@click.argument("slug")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
def export_command(slug: str, file: Path) -> None:
    """Write a competition, with its truth and submissions, as a bundle."""
    with open_site():
        from posiboard.bundles.services.exports import export_now
        from posiboard.competitions.access import competition_named
        from posiboard.core.leftovers import removed_if_killed

        competition = competition_named(slug)
        with written_whole(file) as target, removed_if_killed(Path(target.name).parent):
            export_now(competition, target)
    click.echo(f"Wrote {file}. It holds the ground truth, so keep it private.")


@click.command("archive")
@click.argument("slug")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--author",
    "authors",
    multiple=True,
    required=True,
    metavar="NAME",
    help='As "Family name, Given names; Affiliation". Give it once for each author.',
)
def archive_command(slug: str, file: Path, authors: tuple[str, ...]) -> None:
    """Write the public archive of a competition whose truth is released."""
    with open_site():
        from posiboard.bundles.services.exports import archive_now
        from posiboard.competitions.access import competition_named
        from posiboard.core.leftovers import removed_if_killed

        competition = competition_named(slug)
        with written_whole(file) as target, removed_if_killed(Path(target.name).parent):
            archive_now(competition, authors, target)
    click.echo(f"Wrote {file}.")

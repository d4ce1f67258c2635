import click

from posiboard.cli.site import open_site


@click.group("team")
def team_command() -> None:
    """Manage a competition's teams."""


@team_command.command()
@click.argument("slug")
@click.argument("name")
def add(slug: str, name: str) -> None:
    """Add an approved team to the competition SLUG, and print its API token."""
    with open_site():
        from posiboard.competitions.access import competition_named
        from posiboard.competitions.services.teams import add_team

        team, token = add_team(competition_named(slug), name)
    click.echo(f"Added {team.name} to {slug}. Its API token, shown only now:\n{token}")

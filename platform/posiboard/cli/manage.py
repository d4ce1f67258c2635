import click

from posiboard.cli.site import load_site


@click.command("manage", context_settings={"ignore_unknown_options": True}, add_help_option=False)
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def manage_command(arguments: tuple[str, ...]) -> None:
    """Run one of Django's own commands, such as changepassword."""
    from django.core.management import execute_from_command_line

    load_site()
    execute_from_command_line(["posiboard manage", *arguments])

"""The entry point. A command's module is imported only when it runs, so `score` never loads Django."""

import atexit
import gc
import io
import sys
from importlib import import_module
from typing import Any

import click

from posiboard_scoring.errors import InputError

#: Command name -> module in this package, which holds a Click command of that name with `_command` added.
COMMANDS = {
    "serve": "serve",
    "demo": "demo",
    "worker": "worker",
    "import": "bundles",
    "export": "bundles",
    "archive": "bundles",
    "backup": "backups",
    "restore": "backups",
    "team": "teams",
    "test-mail": "mail",
    "manage": "manage",
    "score": "score",
    "check": "check",
    "download": "client",
    "submit": "client",
    "leaderboard": "client",
    "trial": "trial",
    "baseline": "baseline",
    "cross-validate": "baseline",
    "landmarks": "landmarks",
    "pseudonymise": "pseudonymise",
    "simulate": "simulate",
    "gsm-study": "gsm_study",
}


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = import_module(f"posiboard.cli.{COMMANDS[cmd_name]}")
        command: click.Command = getattr(module, f"{cmd_name.replace('-', '_')}_command")
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Looking for garbage among the modules, as they load and again at exit, takes a fifth of a command.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="posiboard")
def main() -> None:
    """Host, enter and score indoor-positioning competitions."""
    # Windows would write to a file or a pipe in a code page that lacks the letters of many names.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors=sys.stdout.errors)

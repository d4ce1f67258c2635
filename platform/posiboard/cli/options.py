"""The options and warnings that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from posiboard_scoring.rules import IPIN2016, PRESETS, Rules, rules_named

Command = TypeVar("Command", bound=Callable[..., Any])
EXISTING = click.Path(exists=True, path_type=Path)


def rule_options(command: Command) -> Command:
    for option in (
        click.option(
            "--pace", type=float, metavar="SECONDS", help="Time between estimates, in place of 0.5."
        ),
        click.option(
            "--train",
            type=EXISTING,
            metavar="DIR",
            help="Training logfiles, to catch swapped coordinates and unknown floors and buildings.",
        ),
        click.option(
            "--rules",
            "preset",
            type=click.Choice(list(PRESETS), case_sensitive=False),
            default=IPIN2016.name,
            show_default=True,
            help="The edition whose rules apply.",
        ),
    ):
        command = option(command)
    return command


def chosen_rules(preset: str, **numbers: float | None) -> Rules:
    return rules_named(preset, **{name: value for name, value in numbers.items() if value is not None})


def warn(message: str) -> None:
    click.echo(f"Warning: {message}", err=True)

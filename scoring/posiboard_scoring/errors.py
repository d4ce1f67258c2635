"""How bad input is reported: every cause at once, each with its place."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    """One cause for a refusal or a warning."""

    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = ", ".join(part for part in (self.file, self.line and f"line {self.line}") if part)
        return f"{place}: {self.message}" if place else self.message


class InputError(ValueError):
    """Input that cannot be used as it is."""

    def __init__(self, *problems: Problem | str) -> None:
        super().__init__(*problems)
        self.problems = tuple(each if isinstance(each, Problem) else Problem(each) for each in problems)

    @property
    def messages(self) -> list[str]:
        return [str(problem) for problem in self.problems]

    def __str__(self) -> str:
        return "\n".join(self.messages)


class TooLargeError(InputError):
    """Input past a stated limit of size."""


def raise_if_any(problems: Iterable[Problem | str]) -> None:
    if found := tuple(problems):
        raise InputError(*found)

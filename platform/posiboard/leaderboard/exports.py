"""The leaderboard JSON behind the API and the exported files."""

from collections.abc import Iterator, Mapping
from typing import Any

from django.core.paginator import Paginator

from posiboard.leaderboard.listing import ROWS_ON_A_PAGE, logfile_page
from posiboard.leaderboard.snapshot import Snapshot, json_bytes
from posiboard_scoring.errors import InputError
from posiboard_scoring.presenting.selection import ON_A_PAGE
from posiboard_scoring.presenting.table import LazyRows

#: Teams times logfiles or groups. A larger export is written while it is sent, and is never kept.
MOST_IN_MEMORY = 50_000


def exported(snapshot: Snapshot, query: Mapping[str, str], *, by_group: bool = False) -> dict[str, Any]:
    """The JSON of every team and logfile, or of the part that the query asks for. Many rows come lazily."""
    grouping, group = snapshot.grouping, query.get("group", "")
    if group and group not in (grouping.groups or ()):
        raise InputError(f"This board has no group named {group!r}.")
    page = logfile_page(query)
    if query.get("by") == "group" and grouping.groups and not group:
        selection = grouping.select_groups(page)
    else:
        selection = (grouping.select if by_group else grouping.select_logfiles)(group, page)
    parts = len(selection.logfiles) + len(selection.groups)
    # The page is likely to need the same.
    shown = dict(snapshot.table(selection).board) if parts <= ON_A_PAGE else snapshot.shown(selection)
    if page:
        shown |= {"logfile_page": selection.page, "logfile_pages": selection.pages}
    if "page" in query:
        rows = Paginator(range(len(shown["rows"])), ROWS_ON_A_PAGE).get_page(query["page"][:9])
        shown["rows"] = [shown["rows"][place] for place in rows]
        shown |= {"page": rows.number, "pages": rows.paginator.num_pages}
    elif len(shown["rows"]) * parts <= MOST_IN_MEMORY:
        shown["rows"] = list(shown["rows"])
    return shown


def is_in_memory(shown: Mapping[str, Any]) -> bool:
    return isinstance(shown["rows"], list)


def json_pieces(shown: Mapping[str, Any]) -> Iterator[bytes]:
    """What `json_bytes` would give, a row at a time."""
    for number, (name, value) in enumerate(shown.items()):
        yield (b"," if number else b"{") + json_bytes(name) + b":"
        if isinstance(value, LazyRows):
            yield from ((b"," if place else b"[") + json_bytes(row) for place, row in enumerate(value))
            yield b"]"
        else:
            yield json_bytes(value)
    yield b"}"

"""What a competition still lacks, and what publishing would make public."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

from django.core.paginator import Page, Paginator
from django.db.models import Q

from posiboard.competitions.models import Competition
from posiboard.datasets.models import Logfile
from posiboard.datasets.replacements import Replacement, replacements
from posiboard.datasets.selectors import role_of
from posiboard.datasets.services.releasing import Difference

#: The logfiles of a role that the Publish page names. It links to the rest.
_MOST_NAMED = 200


@dataclass(frozen=True)
class Item:
    task: str
    #: The section where it is done.
    route: str
    done: bool
    why: str
    #: Whether the competition cannot be published without it.
    required: bool = False


def checklist(competition: Competition, blockers: list[str]) -> list[Item]:
    phases = list(competition.phases.all())
    usable = competition.logfiles.exclude(status=Logfile.Status.FAILED)
    roles = set(usable.values_list("role", flat=True))
    finals = [phase for phase in phases if phase.kind == phase.Kind.FINAL]
    items = [
        Item(
            "Describe the competition", "settings", bool(competition.description), "Its page opens with this."
        ),
        Item("Write the terms", "settings", bool(competition.terms), "Teams accept them when they enter."),
        Item(
            "Give the data's licence and citation",
            "settings",
            bool(competition.licence and competition.citation),
            "They stand beside the downloads.",
        ),
        Item("Add a phase", "phases", bool(phases), "It says when teams submit, and what they see.", True),
    ]
    if finals:
        dated = all(final.closes for final in finals)
        items.append(Item("Give the final a deadline", "phases", dated, "Without one, it never closes."))
    items.append(Item("Upload training logfiles", "logfiles", "training" in roles, "Teams learn from them."))
    for role in sorted({role_of(phase) for phase in phases}, key=Logfile.Role.values.index):
        why = "Teams cannot submit to their phase until they are published, which may be later."
        items.append(Item(f"Upload {role} logfiles", "logfiles", role in roles, why))
    items.append(
        Item("Upload floor maps", "extras", competition.floor_plans.exists(), "Tracks are drawn on them.")
    )
    if phases and competition.logfiles.exists():
        ready = not blockers
        items.append(Item("Have every logfile ready", "logfiles", ready, "Each has a report to read.", True))
    return items


class Unpublished:
    """The files that the next publishing takes."""

    def __init__(self, competition: Competition, *, new_files: bool = True) -> None:
        """An imported draft has files that were published on the site that it came from."""
        self._competition, self._new_files = competition, new_files
        of_a_draft = Q() if new_files else ~Q(published=None)
        taken = Q(published=None) if competition.published else of_a_draft
        self._logfiles = competition.logfiles.filter(taken).defer("fingerprint")
        self._logfile_keys = list(self._logfiles.order_by().values_list("pk", flat=True))
        self.plans = list(competition.floor_plans.filter(taken))
        self.attachments = list(competition.attachments.filter(taken))

    def __len__(self) -> int:
        return len(self._logfile_keys) + len(self.plans) + len(self.attachments)

    @property
    def by_role(self) -> dict[str, Page[Logfile]]:
        """The first of each role's new logfiles."""
        new = self._logfiles.filter(replaces="")
        return {role: Paginator(new.filter(role=role), _MOST_NAMED).page(1) for role in Logfile.Role.values}

    @property
    def is_all_contributed(self) -> bool:
        """Whether it has only contributed logfiles, which are pseudonymised whatever the settings say."""
        others = self._logfiles.filter(always_pseudonymised=False)
        return bool(self._logfile_keys) and not (self.attachments or others.exists())

    @cached_property
    def replacements(self) -> list[Replacement]:
        return replacements(self._competition) if self._new_files else []

    @cached_property
    def changed(self) -> list[str]:
        """The paths of the files that were corrected or removed after the newest release."""
        return sorted(Difference.of(self._competition).ended.values()) if self._competition.published else []

    @property
    def digest(self) -> str:
        keys = [sorted(self._logfile_keys)]
        keys += [sorted(row.pk for row in rows) for rows in (self.plans, self.attachments)]
        return hashlib.sha256(repr(keys).encode()).hexdigest()

"""The sections of the Organize pages, in titled groups. A new section is one line of `GROUPS`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from django.urls import reverse

from posiboard.competitions.hooks import allows_trials
from posiboard.competitions.models import Competition, Phase, Team
from posiboard.contributions.models import Contribution
from posiboard.contributions.services.reviewing import contributions_to
from posiboard.messaging.models import Thread
from posiboard.surveying.access import records_walks


@dataclass(frozen=True)
class Section:
    #: The name of its route in the `organizer` namespace, whose one argument is the competition's slug.
    name: str
    title: str
    applies: Callable[[Competition], bool] = lambda _: True
    #: How many things there wait for an organizer. The number shows beside the title.
    waiting: Callable[[Competition], int] = lambda _: 0


class Link(NamedTuple):
    name: str
    title: str
    url: str
    waiting: int


def _pending_teams(competition: Competition) -> int:
    return competition.teams.filter(status=Team.Status.PENDING).count()


def _may_quote(competition: Competition) -> bool:
    has_open_phase = any(phase.kind == Phase.Kind.OPEN for phase in competition.phases.all())
    return has_open_phase or bool(competition.quoted_results)


def _open_questions(competition: Competition) -> int:
    return Thread.objects.filter(team__competition=competition, awaits_answer=True).count()


def _contributions_in_review(competition: Competition) -> int:
    return contributions_to(competition).filter(status=Contribution.Status.SENT).count()


GROUPS = {
    "Set up": [
        Section("checklist", "Checklist"),
        Section("settings", "Settings"),
        Section("phases", "Phases"),
        Section("registration", "Registration"),
        Section("event", "Event"),
    ],
    "Data": [
        Section("logfiles", "Logfiles"),
        Section("labels", "Labels"),
        Section("extras", "Maps and files"),
        Section("contributions", "Contributions", applies=records_walks, waiting=_contributions_in_review),
        Section("transmitters", "Transmitters"),
    ],
    "People": [
        Section("teams", "Teams", waiting=_pending_teams),
        Section("questions", "Questions", waiting=_open_questions),
        Section("announcements", "Announcements"),
        Section("organizers", "Organizers"),
    ],
    "Scores": [
        Section("submissions", "Submissions"),
        Section("trials", "Trials", applies=allows_trials),
        Section("results", "Results"),
        Section("quoted-results", "Quoted results", applies=_may_quote),
    ],
    "Records": [
        Section("export", "Export"),
        Section("archive", "Public archive"),
        Section("audit", "Audit log"),
    ],
}


def links_by_group(competition: Competition) -> dict[str, list[Link]]:
    return {
        group: [_link(section, competition) for section in sections if section.applies(competition)]
        for group, sections in GROUPS.items()
    }


def _link(section: Section, competition: Competition) -> Link:
    url = reverse(f"organizer:{section.name}", args=[competition.slug])
    return Link(section.name, section.title, url, section.waiting(competition))

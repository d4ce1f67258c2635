"""Teams and their members."""

from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.accounts.services import create_stand_in, issue_token
from posiboard.competitions.access import is_organizer
from posiboard.competitions.models import Competition, Membership, Team
from posiboard.competitions.services.records import audit, change, lock, outdate_boards, validate
from posiboard.core.refusals import ConflictError, NotAllowedError
from posiboard_scoring.errors import InputError


@transaction.atomic
def create_team(competition: Competition, founder: User, name: str) -> Team:
    """The founder has accepted the terms."""
    lock(competition)
    status = Team.Status.PENDING if competition.teams_need_approval else Team.Status.APPROVED
    team = Team(competition=competition, name=_tidy_name(name), status=status, terms_accepted=timezone.now())
    validate(team).save()
    join_team(team, founder)
    return team


@transaction.atomic
def add_team(competition: Competition, name: str) -> tuple[Team, str]:
    """An approved team with no person in it, and its API token."""
    stand_in = create_stand_in(name[:100])
    team = create_team(competition, stand_in, name)
    set_team_status(team, None, Team.Status.APPROVED)
    return team, issue_token(stand_in, "Made with the team")


@transaction.atomic
def join_team(team: Team, person: User) -> None:
    lock(team.competition)
    if is_organizer(person, team.competition):
        raise NotAllowedError("Organizers see the truth, so they cannot enter their own competition.")
    membership, _ = Membership.objects.get_or_create(
        competition=team.competition, user=person, defaults={"team": team}
    )
    if membership.team_id != team.pk:
        held = "were in a team that has submitted" if membership.left else "are in a team already"
        raise ConflictError(f"You {held}, and each person has one team in a competition.")
    change(membership, {"left": None})


@transaction.atomic
def set_team_status(team: Team, actor: User | None, status: Team.Status, reason: str = "") -> None:
    change(team, {"status": status})
    audit(team.competition, actor, f"Marked the team {team.name} as {status.label.lower()}. {reason}".strip())
    outdate_boards(team.competition)


def _tidy_name(name: str) -> str:
    tidy = " ".join(name.split())
    if not tidy.isprintable():
        raise InputError("A team's name cannot hold control characters.")
    if tidy.casefold() in ("best xy", "best floor") or tidy.casefold().startswith("baseline:"):
        raise InputError("That name is kept for the fusions and baselines.")
    return tidy

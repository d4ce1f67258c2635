from typing import Any

from django.dispatch import receiver

from posiboard.accounts.models import User
from posiboard.competitions.models import Team
from posiboard.competitions.services.teams import member_left
from posiboard.portal.services import drop_drafts_of


@receiver(member_left)
def drop_drafts_of_leaver(team: Team, person: User, **_: Any) -> None:
    drop_drafts_of(person, team)

"""Drafts, which spare a second upload between the check and the confirmation, and the site's first steps."""

from datetime import datetime
from uuid import UUID

from django.db import transaction

from posiboard.accounts.first_organizer import create_operator
from posiboard.accounts.models import User
from posiboard.competitions.models import Competition, Phase, Team
from posiboard.competitions.services.organizers import add_organizer
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import read_stored, store, storing
from posiboard.portal.models import Draft
from posiboard.submissions.models import Submission
from posiboard.submissions.services import submitting
from posiboard_scoring.submission.reading import Upload


def keep_draft(person: User, phase: Phase, file: Upload) -> Draft:
    """It takes the place of this person's earlier draft for the phase."""
    with storing() as keys:
        keys.append(store("drafts", file.data))
        with transaction.atomic():
            person.drafts.filter(phase=phase).delete()
            name = "".join(filter(str.isprintable, file.name))
            return Draft.objects.create(user=person, phase=phase, file_name=name, file_key=keys[0])


def submit_draft(
    person: User, team: Team, phase: Phase, draft_id: UUID, received: datetime
) -> tuple[Submission, bool]:
    """It is received with its confirmation. The draft stays, so that a second click finds the same one."""
    draft = person.drafts.filter(phase=phase, pk=draft_id).first()
    if draft is None:
        raise ConflictError("That file is no longer waiting, and no try is spent. Choose it again.")
    file = Upload(draft.file_name, read_stored(draft.file_key))
    return submitting.submit(team, phase, [file], received, by=person)


@transaction.atomic
def create_first_organizer(secret: str, email: str, password: str, name: str = "") -> User:
    """Who also takes over the competitions that were imported before anyone could organize them."""
    person = create_operator(secret, email, password, name)
    for competition in Competition.objects.filter(organizers=None).exclude(memberships__user=person):
        add_organizer(competition, None, person)
    return person

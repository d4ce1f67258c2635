"""Drafts, which spare a second upload between the check and the confirmation."""

from uuid import UUID

from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Phase, Team
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import read_stored, store, storing
from posiboard.portal.models import DRAFT_LIFETIME, Draft
from posiboard_scoring.reading.text import without_controls
from posiboard_scoring.submission.reading import Upload

#: Enough for a file in each of several tabs.
MOST_DRAFTS = 10


def keep_draft(person: User, phase: Phase, file: Upload) -> Draft:
    """Save a draft. Past MOST_DRAFTS, it replaces this person's oldest for the phase."""
    with storing() as keys:
        keys.append(store("drafts", file.data))
        with transaction.atomic():
            newest_first = person.drafts.filter(phase=phase).order_by("-created")
            person.drafts.filter(pk__in=newest_first.values("pk")[MOST_DRAFTS - 1 :]).delete()
            name = without_controls(file.name)
            return Draft.objects.create(user=person, phase=phase, file_name=name, file_key=keys[0])


def draft_file(person: User, phase: Phase, draft_id: UUID) -> Upload:
    draft = person.drafts.filter(phase=phase, pk=draft_id).first()
    if draft is None:
        raise ConflictError("That file is no longer waiting, and no try is spent. Choose it again.")
    return Upload(draft.file_name, read_stored(draft.file_key))


def drop_old_drafts() -> None:
    old = Draft.objects.filter(created__lt=timezone.now() - DRAFT_LIFETIME)
    # Deleting takes SQLite's write lock, even with nothing to delete.
    if old.exists():
        old.delete()


def drop_drafts_of(person: User, team: Team) -> None:
    person.drafts.filter(phase__competition=team.competition).delete()

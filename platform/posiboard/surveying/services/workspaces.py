from django.db import transaction

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
from posiboard.core.storage import discard
from posiboard.datasets.models import Logfile
from posiboard.surveying.access import lock_for_editing
from posiboard.surveying.models import PlanDraft, Walk, Workspace
from posiboard_scoring.errors import TooLargeError
from posiboard_scoring.surveying import points

MOST_REFERENCES = 2_000


def organizers_workspace(competition: Competition) -> Workspace:
    return Workspace.objects.get_or_create(competition=competition, is_contribution=False)[0]


def set_references(workspace: Workspace, user: User, data: bytes, name: str) -> None:
    """Replace the workspace's reference points."""
    coordinates = workspace.competition.rules.coordinates
    found = points.read_reference_points(data, name, coordinates)
    if len(found) > MOST_REFERENCES:
        raise TooLargeError(f"{name} has {len(found):,} points, and the limit is {MOST_REFERENCES:,}.")
    with transaction.atomic():
        lock_for_editing(user, workspace)
        workspace.references = [list(each) for each in found]
        workspace.save(update_fields=["references"])


@transaction.atomic
def remove_file(file: Walk | PlanDraft, user: User) -> None:
    """Remove a walk or a plan. If it stands for one of the competition's logfiles, that logfile stays."""
    lock_for_editing(user, file.workspace)
    discard(file.key)
    file.delete()


def delete_workspace(workspace: Workspace) -> None:
    """Call this in a transaction, with the workspace locked."""
    discard(*workspace.walks.values_list("key", flat=True), *workspace.drafts.values_list("key", flat=True))
    workspace.delete()


def delete_walks_of(logfiles: list[Logfile]) -> None:
    Walk.objects.filter(logfile__in=logfiles).delete()


def clear_references(competition: Competition) -> None:
    Workspace.objects.filter(competition=competition).update(references=[])

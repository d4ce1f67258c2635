"""What a contributor does. Nothing here looks at the hidden truth, so no outcome can depend on it."""

from collections import Counter
from collections.abc import Iterable

from django.db import transaction
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import audit, change, lock, validate
from posiboard.contributions.limits import Usage
from posiboard.contributions.models import Contribution
from posiboard.core.jobs import mail_later
from posiboard.core.refusals import ConflictError, NotAllowedError
from posiboard.core.replies import link_to
from posiboard.core.storage import store, storing
from posiboard.datasets.files import Incoming, unpacked
from posiboard.datasets.formats import format_of
from posiboard.datasets.plans import is_image, read_maps, unused_files
from posiboard.surveying import jobs
from posiboard.surveying.access import is_own, lock_for_editing, records_walks, require_editable
from posiboard.surveying.clicks import calibration_of
from posiboard.surveying.marks import placed_landmarks, unfinished
from posiboard.surveying.models import PlanDraft, Walk, Workspace
from posiboard.surveying.selectors import unused_building
from posiboard.surveying.services.plans import store_draft, store_uncalibrated
from posiboard.surveying.services.workspaces import delete_workspace
from posiboard_scoring.checks.plausibility import landmark_faults
from posiboard_scoring.errors import InputError, Problem, raise_if_any
from posiboard_scoring.formats.registry import require_format
from posiboard_scoring.reading.text import without_controls


def require_open(competition: Competition) -> None:
    if not (competition.takes_contributions and competition.licence and records_walks(competition)):
        raise NotAllowedError("This competition takes no contributions at present.")


@transaction.atomic
def start(competition: Competition, user: User, venue: str) -> Contribution:
    lock(competition)
    require_open(competition)
    Usage.of(user, competition).require_room(contributions=1)
    workspace = Workspace.objects.create(competition=competition, is_contribution=True, owner=user)
    contribution = validate(Contribution(workspace=workspace, venue=without_controls(venue)))
    contribution.save()
    return contribution


def add_files(contribution: Contribution, user: User, files: Iterable[Incoming]) -> list[str]:
    """Add walks and plans, also from ZIPs, and return the names of any other files."""
    workspace = contribution.workspace
    competition, format = workspace.competition, format_of(workspace.competition)
    require_editable(user, workspace)
    require_open(competition)
    with storing() as new_keys:
        with unpacked(files) as found:
            recordings = [file for file in found if format.is_recording(file.name)]
            count = len(recordings) + sum(map(is_image, found))
            Usage.of(user, competition).require_room(files=count, size=sum(file.size for file in found))
            if not count:
                raise InputError(
                    f"The upload holds no walk ({format.suffixes[0]}) and no plan (PNG or JPEG)."
                )
            walks = [_store_walk(file, competition, new_keys) for file in recordings]
            drafts, others = _store_plans(
                workspace, [each for each in found if each not in recordings], new_keys
            )
        with transaction.atomic():
            lock(competition)
            lock_for_editing(user, workspace)
            size = sum(each.size for each in walks) + sum(each.size for each in drafts)
            Usage.of(user, competition).require_room(files=len(walks) + len(drafts), size=size)
            _save_files(workspace, walks, drafts)
    return others


def _store_walk(file: Incoming, competition: Competition, new_keys: list[str]) -> Walk:
    with file.copied() as copy:
        require_format(format_of(competition), copy, file.name)
        new_keys.append(store("logfiles", copy))
    return Walk(name=without_controls(file.path.name)[-200:], key=new_keys[-1], size=file.size)


def _store_plans(
    workspace: Workspace, files: list[Incoming], new_keys: list[str]
) -> tuple[list[PlanDraft], list[str]]:
    maps = read_maps(workspace.competition, files)
    unused = unused_files(files, (each.calibration.image for each in maps))
    earlier = workspace.drafts.first()
    building = earlier.building if earlier else unused_building(workspace.competition)
    bare = [file for file in files if file.name in unused and is_image(file)]
    drafts = [store_draft(each, new_keys) for each in maps]
    drafts += [store_uncalibrated(file, building, new_keys) for file in bare]
    return drafts, [file.name for file in files if file.name in unused and file not in bare]


def _save_files(workspace: Workspace, walks: list[Walk], drafts: list[PlanDraft]) -> None:
    earlier = workspace.walks.values_list("name", flat=True)
    names = Counter(name.casefold() for name in [*earlier, *(walk.name for walk in walks)])
    raise_if_any(
        Problem("Another walk of this contribution has this name. Rename or remove one.", walk.name)
        for walk in walks
        if names[walk.name.casefold()] > 1
    )
    files: list[Walk | PlanDraft] = [*walks, *drafts]
    for each in files:
        each.workspace = workspace
        each.save()
    jobs.read_walk.enqueue_all({"walk_id": walk.pk} for walk in walks)


def blockers(contribution: Contribution) -> list[str]:
    """What its contributor has to mend before it can be sent."""
    workspace = contribution.workspace
    coordinates = workspace.competition.rules.coordinates
    walks, drafts = list(workspace.walks.defer("path")), list(workspace.drafts.all())
    found = [] if walks else ["Upload at least one walk."]
    originals: dict[str, Walk] = {}
    for walk in walks:
        cause = unfinished(walk)
        causes = [cause] if cause else landmark_faults(placed_landmarks(walk, coordinates))
        if "fingerprint" in walk.facts:
            first = originals.setdefault(walk.facts["fingerprint"]["fingerprint"], walk)
            causes += [f"It is the same recording as {first}. Remove one of them."] * (first != walk)
        found += [f"{walk}: {cause}" for cause in causes]
    found += [
        f"{each}: It is not calibrated yet." for each in drafts if not calibration_of(each, coordinates)
    ]
    floors = Counter(f"building {each.building}, floor {each.floor}" for each in drafts)
    return found + [f"There are {count} plans of {floor}." for floor, count in floors.items() if count > 1]


@transaction.atomic
def send(
    contribution: Contribution, user: User, *, venue: str, phone: str, credit: str, licence: str
) -> None:
    """Send it for review. `licence` is the text that the contributor was shown and has accepted."""
    workspace = contribution.workspace
    competition = workspace.competition
    lock(competition)
    lock_for_editing(user, workspace)
    require_open(competition)
    if licence != competition.licence:
        raise ConflictError(f"The licence has just changed to {competition.licence}. Accept that to send it.")
    raise_if_any(blockers(contribution))
    texts = {"venue": venue, "phone": phone, "credit": credit}
    fields = {name: without_controls(text) for name, text in texts.items()}
    change(
        contribution,
        {**fields, "licence": licence, "sent": timezone.now(), "status": Contribution.Status.SENT},
    )
    change(workspace, {"is_frozen": True})
    audit(competition, user, f"Sent the contribution “{contribution}” under the licence {licence}.")
    mail_later(
        competition.organizers.values_list("email", flat=True),
        f"{competition}: a contribution awaits your review",
        f"{user} has contributed walks of {contribution}.\n\n{link_to_page(contribution)}",
    )


@transaction.atomic
def withdraw(contribution: Contribution, user: User) -> None:
    """Delete the contribution and its files."""
    workspace = contribution.workspace
    lock(workspace.competition)
    lock(workspace)
    lock(contribution)
    if not is_own(user, workspace):
        raise NotAllowedError("Only its contributor can withdraw a contribution.")
    if contribution.status == Contribution.Status.ACCEPTED:
        raise ConflictError("It is part of the data now. Ask the organizers to remove it.")
    if contribution.sent:
        audit(workspace.competition, user, f"Withdrew the contribution “{contribution}”.")
    delete_workspace(workspace)


def link_to_page(contribution: Contribution) -> str:
    return link_to("fieldwork:contribution", contribution.workspace.competition.slug, contribution.pk)

"""What organizers do with contributions. A refusal here is for their eyes alone, and changes nothing."""

from dataclasses import replace

from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from posiboard.accounts.models import User
from posiboard.competitions.hooks import clear_for_teams
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import audit, change, lock
from posiboard.contributions.models import Contribution
from posiboard.contributions.services.offering import link_to_page
from posiboard.core.jobs import mail_later
from posiboard.core.refusals import ConflictError
from posiboard.core.storage import read_stored, storing
from posiboard.datasets import jobs
from posiboard.datasets.copies import Fingerprint, conflicts
from posiboard.datasets.formats import format_of
from posiboard.datasets.leaks import Secrets
from posiboard.datasets.models import Landmark, Logfile
from posiboard.datasets.plans import store_plans
from posiboard.datasets.selectors import landmarks_by_logfile
from posiboard.datasets.services.extras import save_plans
from posiboard.datasets.services.processed import set_landmarks
from posiboard.surveying.access import records_walks
from posiboard.surveying.clicks import calibration_of
from posiboard.surveying.marks import placed_landmarks
from posiboard.surveying.models import PlanDraft, Walk
from posiboard.surveying.services.workspaces import delete_workspace
from posiboard_scoring.checks.plausibility import shared_positions
from posiboard_scoring.checks.recordings import same_recordings
from posiboard_scoring.errors import InputError, Problem, raise_if_any
from posiboard_scoring.floormap import FloorMap

Status = Contribution.Status


def contributions_to(competition: Competition) -> QuerySet[Contribution]:
    return Contribution.objects.filter(workspace__competition=competition).select_related("workspace__owner")


@transaction.atomic
def set_open(competition: Competition, actor: User | None, is_open: bool) -> None:
    """Open or close a competition to contributions. Those already sent can still be reviewed."""
    lock(competition)
    if is_open and not records_walks(competition):
        raise InputError("Contributions are a phone's walks, and this competition's recordings are not.")
    if is_open and not competition.licence:
        raise InputError("Name the data's licence under Settings first, since contributors must accept it.")
    if change(competition, {"takes_contributions": is_open}):
        audit(competition, actor, f"{'Opened' if is_open else 'Closed'} the competition to contributions.")


def buildings_of(contribution: Contribution) -> set[int]:
    workspace = contribution.workspace
    marks = (mark for marks in workspace.walks.values_list("marks", flat=True) for mark in marks)
    return {mark[3] for mark in marks if isinstance(mark, list)} | {
        each.building for each in workspace.drafts.all()
    }


def remarks_on(contribution: Contribution) -> list[str]:
    """Notes for the reviewer on how the contribution relates to the competition's data and hidden truth."""
    workspace = contribution.workspace
    competition, own = workspace.competition, buildings_of(contribution)
    tables = (Landmark.objects.filter(logfile__competition=competition), competition.floor_plans.all())
    found = [
        f"The competition has a building {number} already. If this is another one, give it another number."
        for number in sorted(own)
        if any(rows.filter(building=number).exists() for rows in tables)
    ]
    hidden = competition.logfiles.filter(role=Logfile.Role.EVALUATION, competition__truth_released=None)
    placed = [placed_landmarks(walk, competition.rules.coordinates) for walk in workspace.walks.defer("path")]
    flags = shared_positions(list(landmarks_by_logfile(hidden).values()), placed)
    if count := sum(int(each.sum()) for each in flags):
        found.append(f"Hidden landmarks whose position it also has, so that teams could guess them: {count}.")
    return found


def accept(contribution: Contribution, actor: User | None, building: int | None = None) -> list[str]:
    """Turn a contribution's walks into training logfiles and its plans into maps, for the next publishing.

    With `building`, its buildings are numbered from that. Returns the plans that are left out: a contributed
    one never takes the place of a map that the competition has.
    """
    workspace, seen = contribution.workspace, contribution.sent
    competition, own = workspace.competition, sorted(buildings_of(contribution))
    numbers = {old: old if building is None else building + step for step, old in enumerate(own)}
    with storing() as new_keys:
        maps = _new_maps(contribution, numbers)
        plans = store_plans(maps.values(), new_keys)
        with transaction.atomic():
            _lock_for_review(contribution)
            if contribution.sent != seen or maps.keys() != _free_plans(contribution, numbers).keys():
                raise ConflictError("The contribution or the maps have just changed. Look at it again.")
            if contribution.licence != competition.licence:
                raise ConflictError(
                    f"It was sent under the licence {contribution.licence}, and the data's is now another. "
                    "Ask for changes, so that its contributor can accept that."
                )
            logfiles = [_add_logfile(contribution, walk, numbers) for walk in workspace.walks.all()]
            save_plans(competition, plans)
            _require_no_leak(contribution, logfiles)
            _require_new(competition, logfiles)
            jobs.process_logfile.enqueue_all({"logfile_id": each.pk} for each in logfiles)
            _decide(contribution, actor, Status.ACCEPTED, "")
    return [draft.name for draft in workspace.drafts.exclude(pk__in=maps)]


@transaction.atomic
def reply(contribution: Contribution, actor: User | None, status: Contribution.Status, reason: str) -> None:
    """Ask for changes, or decline it."""
    _lock_for_review(contribution)
    if not reason.strip():
        raise InputError("Give the contributor a reason.")
    clear_for_teams(
        contribution.workspace.competition, f"A reply on the contribution “{contribution}”", reason
    )
    change(contribution.workspace, {"is_frozen": status != Status.CHANGES})
    _decide(contribution, actor, status, reason.strip())


@transaction.atomic
def delete(contribution: Contribution, actor: User | None) -> None:
    """Delete a contribution and its files. The logfiles and maps that were made from it stay."""
    workspace = contribution.workspace
    lock(workspace.competition)
    lock(workspace)
    audit(workspace.competition, actor, f"Deleted the contribution “{contribution}”.")
    delete_workspace(workspace)


def _lock_for_review(contribution: Contribution) -> None:
    lock(contribution.workspace.competition)
    lock(contribution.workspace)
    lock(contribution)
    if contribution.status != Status.SENT:
        raise ConflictError("This contribution is not in review.")


def _decide(contribution: Contribution, actor: User | None, status: Contribution.Status, reason: str) -> None:
    change(contribution, {"status": status, "reply": reason})
    competition, owner = contribution.workspace.competition, contribution.workspace.owner
    audit(competition, actor, f"{status.label}: the contribution “{contribution}”. {reason}".strip())
    news = f"Your contribution of {contribution}: {status.label.lower()}"
    body = "\n\n".join(filter(None, [f"{news}.", reason, link_to_page(contribution)]))
    mail_later([owner.email] if owner else [], f"{competition}: {news}", body)


def _free_plans(contribution: Contribution, numbers: dict[int, int]) -> dict[int, PlanDraft]:
    """The plans of floors that have no map yet. None where recordings name a site, as a plan names none."""
    workspace = contribution.workspace
    if any(facts.get("site") for facts in workspace.walks.values_list("facts", flat=True)):
        return {}
    taken = set(workspace.competition.floor_plans.values_list("building", "floor"))
    drafts = workspace.drafts.all()
    return {each.pk: each for each in drafts if (numbers.get(each.building), each.floor) not in taken}


def _new_maps(contribution: Contribution, numbers: dict[int, int]) -> dict[int, FloorMap]:
    coordinates, maps = contribution.workspace.competition.rules.coordinates, {}
    for pk, draft in _free_plans(contribution, numbers).items():
        if calibration := calibration_of(draft, coordinates):
            renumbered = replace(calibration, building=numbers[draft.building])
            maps[pk] = FloorMap(renumbered, draft.width, draft.height, read_stored(draft.key))
    return maps


def _add_logfile(contribution: Contribution, walk: Walk, numbers: dict[int, int]) -> Logfile:
    """The walk's file becomes the logfile's."""
    competition = contribution.workspace.competition
    format = format_of(competition)
    stem = "_".join(
        filter(None, [slugify(contribution.venue)[:40], format.logfile_name(walk.name).strip(" .")])
    )
    name, count = stem[:180], 1
    while competition.logfiles.filter(name__iexact=name).exists():
        name = f"{stem[:180]}_{(count := count + 1)}"
    logfile = Logfile.objects.create(
        **walk.facts | {"phone": walk.facts["phone"] or contribution.phone},
        competition=competition,
        role=Logfile.Role.TRAINING,
        name=name,
        original_name=name + format.suffix_of(walk.name),
        original_key=walk.key,
        separate_truth=True,
        always_pseudonymised=True,
        venue=contribution.venue,
        credit=contribution.credit,
    )
    marks = [[*mark[:3], numbers[mark[3]]] if isinstance(mark, list) else mark for mark in walk.marks]
    landmarks = placed_landmarks(Walk(presses=walk.presses, marks=marks), competition.rules.coordinates)
    set_landmarks(logfile, landmarks)
    change(walk, {"key": "", "logfile": logfile})
    return logfile


def _require_no_leak(contribution: Contribution, logfiles: list[Logfile]) -> None:
    workspace, added = contribution.workspace, {each.pk for each in logfiles}
    texts = [contribution.venue, contribution.phone, contribution.credit]
    texts += [
        *workspace.walks.values_list("name", flat=True),
        *workspace.drafts.values_list("name", flat=True),
    ]
    secrets = Secrets(workspace.competition)
    problems = [Problem(cause, f"“{text}”") for text in texts if (cause := secrets.in_text(text))]
    problems += [each.problem for each in conflicts(workspace.competition) if each.logfiles & added]
    if problems:
        raise InputError(
            *problems, "Only organizers see this. Do not pass it on: it tells of the hidden truth."
        )


def _require_new(competition: Competition, logfiles: list[Logfile]) -> None:
    rows = competition.logfiles.exclude(fingerprint={}).exclude(role=Logfile.Role.EVALUATION)
    stored = rows.values_list("original_name", "fingerprint").iterator(200)
    added = {each.original_name: Fingerprint(**each.fingerprint) for each in logfiles}
    pairs = same_recordings(added, ((name, Fingerprint(**found)) for name, found in stored))
    raise_if_any(Problem(f"It is the same recording as {other}.", name) for name, other in pairs)

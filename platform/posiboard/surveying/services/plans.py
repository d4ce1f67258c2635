"""Calibrating a plan."""

import hashlib
import io
from collections.abc import Iterable
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.db import transaction

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import change, lock
from posiboard.core.storage import open_stored, read_stored, store, storing
from posiboard.datasets.files import Incoming
from posiboard.datasets.models import FloorPlan
from posiboard.datasets.plans import MOST_IMAGE_BYTES
from posiboard.datasets.services.extras import add_floor_plan
from posiboard.surveying.access import lock_for_editing, require_editable, require_version
from posiboard.surveying.clicks import Clicks, calibration_of
from posiboard.surveying.marks import is_whole
from posiboard.surveying.models import PlanDraft
from posiboard.surveying.services.workspaces import organizers_workspace, remove_file
from posiboard_scoring.errors import InputError
from posiboard_scoring.floormap import Calibration, FloorMap
from posiboard_scoring.reading.text import without_controls

if TYPE_CHECKING:
    from PIL import Image

_JPEG_QUALITY = 92


def store_draft(floor_map: FloorMap, new_keys: list[str]) -> PlanDraft:
    """Store a plan's image, and return an unsaved draft for it."""
    placing, data = floor_map.calibration, floor_map.data
    new_keys.append(store("maps", data))
    return PlanDraft(
        name=without_controls(placing.image.rpartition("/")[2])[-190:],
        key=new_keys[-1],
        size=len(data),
        sha256=hashlib.sha256(data).hexdigest(),
        width=floor_map.width,
        height=floor_map.height,
        building=placing.building,
        floor=placing.floor,
        given=[placing.y, placing.x, placing.rotation, placing.metres_per_pixel],
    )


def store_uncalibrated(file: Incoming, building: int, new_keys: list[str]) -> PlanDraft:
    nowhere = Calibration(file.name, 0, building, 0, 0, 0, 1)
    image = FloorMap.of(nowhere, file.read(MOST_IMAGE_BYTES))
    if image.image().getexif():
        image = FloorMap.of(nowhere, _upright(image.image()))
    draft = store_draft(image, new_keys)
    draft.given = []
    return draft


def _upright(photo: "Image.Image") -> bytes:
    """Turn the image upright and drop its EXIF data, which can tell where and by what it was taken."""
    from PIL import ImageOps  # Imported late, as it would add 3 MB to every web process.

    content = io.BytesIO()
    ImageOps.exif_transpose(photo).save(content, photo.format, quality=_JPEG_QUALITY, exif=b"")
    return content.getvalue()


def add_drafts(competition: Competition, files: Iterable[Incoming]) -> list[PlanDraft]:
    """Add images to the organizers' workspace, to be calibrated."""
    with storing() as new_keys:
        return _save(competition, [store_uncalibrated(file, 0, new_keys) for file in files])


def recalibrate(plan: FloorPlan) -> PlanDraft:
    """Start a draft from one of the competition's maps. The map stays until the draft replaces it."""
    if plan.site:
        raise InputError("A site's plan is placed by its floor_info.json. Change that, and upload it again.")
    with storing() as new_keys:
        draft = store_draft(
            FloorMap(plan.calibration, plan.width, plan.height, read_stored(plan.key)), new_keys
        )
        return _save(plan.competition, [draft])[0]


@transaction.atomic
def _save(competition: Competition, drafts: list[PlanDraft]) -> list[PlanDraft]:
    lock(competition)
    for draft in drafts:
        draft.workspace = organizers_workspace(competition)
        draft.save()
    return drafts


@transaction.atomic
def save_clicks(draft: PlanDraft, user: User, version: int, work: Any) -> None:
    """`work` has the floor, the building and the fields of `Clicks`."""
    workspace = draft.workspace
    lock_for_editing(user, workspace)
    lock(draft)
    require_version(version, draft.version)
    if not (isinstance(work, dict) and is_whole(work.get("floor")) and is_whole(work.get("building"))):
        raise InputError("The floor and the building must be whole numbers.")
    place = {name: work.pop(name) for name in ("floor", "building")}
    clicks = Clicks.checked(work, workspace.competition.rules.coordinates)
    change(draft, {**place, "clicks": asdict(clicks), "version": version + 1})


def use_plan(draft: PlanDraft, user: User) -> None:
    """Add a calibrated draft to the competition's maps, and delete the draft."""
    workspace = draft.workspace
    require_editable(user, workspace)
    if workspace.is_contribution:
        raise InputError("A contributed plan becomes a map when it is accepted.")
    if (calibration := calibration_of(draft, workspace.competition.rules.coordinates)) is None:
        raise InputError("Calibrate the plan first.")
    image = Incoming(draft.name, draft.size, lambda: open_stored(draft.key))
    add_floor_plan(workspace.competition, user, calibration, image)
    remove_file(draft, user)

"""The organizers' own downloads."""

from pathlib import PurePosixPath

from django.db.models import QuerySet

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition
from posiboard.competitions.services.records import audit
from posiboard.core.refusals import ConflictError
from posiboard.datasets.downloads import Download, logfile_downloads, truth_downloads
from posiboard.datasets.models import Logfile


def take_truth(competition: Competition, actor: User | None) -> list[Download]:
    """The hidden truth, for an organizer."""
    if not (downloads := truth_downloads(competition)):
        raise ConflictError("Evaluation logfiles get their names when they are published, and none is yet.")
    audit(competition, actor, "Downloaded the ground truth.")
    return downloads


def public_copies(competition: Competition, logfiles: QuerySet[Logfile]) -> list[Download]:
    """What teams get or will get. A logfile with no public name yet goes by its own, in unpublished/."""
    unnamed = {
        pk: f"unpublished/{pk}/{PurePosixPath(name).name}"
        for pk, name in logfiles.filter(name="").values_list("pk", "original_name")
    }
    copies = logfile_downloads(competition, logfiles.order_by("role", "name", "original_name", "pk"))
    return [each._replace(name=unnamed.get(each.logfile_id or 0, each.name)) for each in copies]

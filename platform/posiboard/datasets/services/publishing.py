"""Publishing a competition and its data. Until then, only its organizers see either."""

import itertools
import secrets

from django.db import transaction
from django.template.defaultfilters import pluralize
from django.utils import timezone

from posiboard.accounts.models import User
from posiboard.competitions.models import Competition, Phase
from posiboard.competitions.schedule import giveaways
from posiboard.competitions.services.records import audit, change, lock, outdate_boards
from posiboard.datasets.copies import conflicts, earlier_names
from posiboard.datasets.findings import truth_faults, without_faults
from posiboard.datasets.leaks import LeakSearch
from posiboard.datasets.models import Logfile
from posiboard.datasets.privacy import outdated_logfiles
from posiboard.datasets.replacements import replacements
from posiboard.datasets.selectors import NO_LANDMARKS, landmarks_by_logfile
from posiboard.datasets.services.extras import retire_replaced_plans
from posiboard.datasets.services.logfiles import who_has_submitted
from posiboard.datasets.services.releasing import record_first_release, record_release, tell_teams
from posiboard.datasets.services.replacing import put_replacements_in_place
from posiboard.datasets.services.transmitters import retire_replaced_list
from posiboard_scoring.errors import InputError, Problem, raise_if_any


def blockers(competition: Competition, *, new_files: bool = True) -> list[str]:
    """What stands in the way of `publish`."""
    found = (
        [] if Phase.objects.filter(competition=competition).exists() else ["The competition has no phase."]
    )
    found += giveaways(Phase.objects.filter(competition=competition))
    found += _unready_logfiles(competition) if new_files else []
    outdated = outdated_logfiles(competition).exclude(published=None, status=Logfile.Status.PROCESSING)
    found += [f"{each.original_name}: Its public copy is still being made again." for each in outdated]
    for each in replacements(competition) if new_files else ():
        if each.new.status == Logfile.Status.READY:
            found += [f"{each.new.original_name}: {cause}" for cause in each.obstacles]
    return found + [str(each.problem) for each in conflicts(competition, new_files=new_files)]


def _unready_logfiles(competition: Competition) -> list[str]:
    waiting = competition.logfiles.filter(published=None)
    closed_roles = {
        role: who
        for role in Logfile.Role.values
        if competition.rules.try_covers_all_logfiles and (who := who_has_submitted(competition, role))
    }
    tracks, found = landmarks_by_logfile(waiting), []
    faultless = without_faults(competition, tracks)
    # Of thousands of logfiles, only the few that may have a cause are read in full.
    doubtful = [
        pk
        for pk, role, status in waiting.order_by().values_list("pk", "role", "status")
        if pk not in faultless or status != Logfile.Status.READY or role in closed_roles
    ]
    for logfile in waiting.filter(pk__in=doubtful).defer("fingerprint").order_by("original_name"):
        if logfile.status == Logfile.Status.PROCESSING:
            causes = ["It is still being processed."]
        elif logfile.status == Logfile.Status.FAILED:
            causes = ["It was refused. Remove it, or upload it again once mended."]
        elif logfile.role in closed_roles and not logfile.replaces:
            causes = [
                f"{closed_roles[logfile.role]} submitted. A try covers every logfile, so none can be added."
            ]
        else:
            causes = truth_faults(competition, logfile, tracks.get(logfile.pk, NO_LANDMARKS))
        found += [f"{logfile.original_name}: {cause}" for cause in causes]
    return found


def publish(
    competition: Competition,
    actor: User | None,
    search: LeakSearch | None = None,
    *,
    new_files: bool = True,
    note: str = "",
) -> None:
    """Publish the competition and all its data, as a data release with this `note`. Call it again for more.

    A caller with a transaction of its own makes the `search` before that. Without `new_files`, an imported
    competition gets back only the files that were published on the site that it came from.
    """
    search = search or LeakSearch.of(competition)
    with transaction.atomic():
        lock(competition)
        raise_if_any(blockers(competition, new_files=new_files))
        search.require_no_leak(competition, new_files=new_files)
        if cause := search.secrets.in_text(note):
            raise InputError(Problem(cause, "The note"))
        record_first_release(competition)
        count, now = 0, timezone.now()
        if new_files:
            count = put_replacements_in_place(competition, actor)
            _number_evaluation_logfiles(competition)
            retire_replaced_plans(competition)
            retire_replaced_list(competition)
            files = (competition.logfiles, competition.floor_plans, competition.attachments)
            count += sum(rows.filter(published=None).update(published=now) for rows in files)
        counted = f"{count} new file{pluralize(count)}"
        what = counted if competition.published else f"the competition, with {counted}"
        change(competition, {"published": competition.published or now})
        if release := record_release(competition, now, note, always=count > 0):
            tell_teams(release, actor)
            what += f", as {release}"
        audit(competition, actor, f"Published {what}.")
        outdate_boards(competition)


def _number_evaluation_logfiles(competition: Competition) -> None:
    """Number new evaluation logfiles at random, since their names' order would tell which share a building.

    Teams may have kept a logfile that was removed, so its name goes to no other recording.
    """
    logfiles = competition.logfiles.filter(role=Logfile.Role.EVALUATION)
    taken = set(logfiles.values_list("name", flat=True))
    for pk, name in earlier_names(competition):
        if name not in taken and logfiles.filter(pk=pk, name="").update(name=name):
            taken.add(name)
    taken.update(competition.former_files.filter(role=Logfile.Role.EVALUATION).values_list("name", flat=True))
    unnamed = list(logfiles.filter(name="").values_list("pk", flat=True))
    secrets.SystemRandom().shuffle(unnamed)
    free = (name for number in itertools.count(1) if (name := f"logfile{number:02d}") not in taken)
    named = [Logfile(pk=pk, name=name) for pk, name in zip(unnamed, free, strict=False)]
    Logfile.objects.bulk_update(named, ["name"], batch_size=300)

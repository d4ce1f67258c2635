"""Creating and changing a competition and its phases."""

from collections.abc import Iterable
from typing import Any

from django.db import transaction

from posiboard.accounts.models import User
from posiboard.competitions.models import Announcement, Competition, Phase
from posiboard.competitions.services.records import audit, change, lock, outdate_boards, validate
from posiboard.competitions.visibility import invites_probing
from posiboard.core.refusals import ConflictError
from posiboard_scoring.errors import raise_if_any


@transaction.atomic
def create_competition(actor: User | None, organizers: Iterable[User] = (), **fields: Any) -> Competition:
    competition = validate(Competition(**fields))
    competition.numbers = _changed_numbers(competition)
    competition.save()
    competition.organizers.set([actor] if actor else organizers)
    audit(competition, actor, "Created the competition.")
    return competition


@transaction.atomic
def change_competition(competition: Competition, actor: User | None, **fields: Any) -> None:
    """New rules reach the boards when the phases are rescored."""
    changed = change(competition, fields)
    _changed_numbers(competition)
    phases = Phase.objects.filter(competition=competition)
    if "preset" in changed and phases.filter(latest_revision__gt=0).exists():
        raise ConflictError(
            "The preset decides what a submission holds, so it stays once there is one. "
            "Its numbers can change."
        )
    for phase in phases:
        _check_phase(phase)
    if changed:
        rules = (
            f" The rules are now {competition.rules.describe()}."
            if {"preset", "numbers"} & {*changed}
            else ""
        )
        audit(competition, actor, f"Changed the competition's {_listed(changed)}.{rules}")
        outdate_boards(competition)


@transaction.atomic
def add_organizer(competition: Competition, actor: User | None, person: User) -> None:
    lock(competition)
    if competition.memberships.filter(user=person).exists():
        raise ConflictError(f"{person.email} is in a team of this competition, and organizers see the truth.")
    competition.organizers.add(person)
    audit(competition, actor, f"Made {person.email} an organizer.")


@transaction.atomic
def add_phase(competition: Competition, actor: User | None, **fields: Any) -> Phase:
    lock(competition)
    # Only a final hides results unless told to: the other kinds exist to give feedback.
    fields.setdefault(
        "results", Phase.Results.SEALED if fields.get("kind") == Phase.Kind.FINAL else Phase.Results.LIVE
    )
    phase = validate(Phase(competition=competition, **fields))
    _check_phase(phase)
    phase.save()
    audit(competition, actor, f"Added the {phase.kind} phase {phase.slug}, with {phase.results} results.")
    outdate_boards(competition)
    return phase


@transaction.atomic
def change_phase(phase: Phase, actor: User | None, **fields: Any) -> None:
    lock(phase.competition)
    lock(phase)
    was_coarse = invites_probing(phase)
    changed = change(phase, fields)
    _check_phase(phase)
    if phase.latest_revision:
        if {"kind", "takes"} & {*changed}:
            raise ConflictError("A phase keeps its kind, and what it takes, once it has a submission.")
        if was_coarse and not invites_probing(phase):
            raise ConflictError(
                "Teams have had more than three tries here, so the full table would help them locate "
                "landmarks. Keep the tries above three."
            )
    if changed:
        values = ", ".join(f"{name} to {getattr(phase, name)}" for name in changed)
        audit(phase.competition, actor, f"In the phase {phase.slug}, changed {values}.")
        outdate_boards(phase.competition)


@transaction.atomic
def remove_phase(phase: Phase, actor: User | None) -> None:
    lock(phase)
    if phase.latest_revision:
        raise ConflictError("This phase has submissions, so it cannot be removed.")
    audit(phase.competition, actor, f"Removed the phase {phase.slug}.")
    phase.delete()
    outdate_boards(phase.competition)


@transaction.atomic
def announce(competition: Competition, actor: User | None, title: str, text: str) -> None:
    validate(Announcement(competition=competition, title=title, text=text)).save()
    audit(competition, actor, f"Announced: {title}")


def _changed_numbers(competition: Competition) -> dict[str, float]:
    """Raises if they make no valid rules."""
    return {name: competition.rules.numbers[name] for name in competition.numbers}


def _check_phase(phase: Phase) -> None:
    takes_trials = phase.takes != Phase.Takes.UPLOADS
    final_takes_tries = phase.kind == Phase.Kind.FINAL and not phase.has_closed()
    faults = {
        "it must close after it opens": phase.closes and phase.closes <= phase.opens,
        "trials need the ipin2023 rules": takes_trials and phase.competition.rules.pooled,
        "a validation phase takes uploads, and gives testing trials besides": takes_trials
        and not phase.has_hidden_truth,
        "the truth has been released, so no final can take tries": final_takes_tries
        and phase.competition.truth_released,
    }
    raise_if_any(f"Phase {phase.slug}: {fault}." for fault, found in faults.items() if found)


def _listed(fields: list[str]) -> str:
    return ", ".join(name.replace("_", " ") for name in fields)

"""Who organizes a competition. An address proves nothing without a mail server, so a link invites."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from posiboard.accounts.models import Token, User
from posiboard.accounts.services import create_operator
from posiboard.competitions.access import is_organizer
from posiboard.competitions.events import organizes_event
from posiboard.competitions.models import Competition, Event, OrganizerInvitation
from posiboard.competitions.services.records import audit, lock, validate
from posiboard.core.refusals import ConflictError

INVITATION_LIFE = timedelta(days=7)


def open_invitations() -> QuerySet[OrganizerInvitation]:
    return OrganizerInvitation.objects.filter(expires__gt=timezone.now(), used_by=None)


def invitation_with(secret: str) -> OrganizerInvitation | None:
    """The invitation with this secret, even if it is used or expired."""
    return OrganizerInvitation.objects.filter(digest=Token.digest_of(secret)).first()


@transaction.atomic
def invite_organizer(competition: Competition, actor: User | None, label: str) -> str:
    """Create an invitation and return the secret of its link, which is not stored."""
    secret = secrets.token_urlsafe(24)
    invitation = OrganizerInvitation(
        competition=competition,
        label=label,
        digest=Token.digest_of(secret),
        expires=timezone.now() + INVITATION_LIFE,
    )
    validate(invitation).save()
    audit(competition, actor, f"Made a link that invites an organizer, for {label}.")
    return secret


@transaction.atomic
def withdraw_invitation(invitation: OrganizerInvitation, actor: User | None) -> None:
    audit(invitation.competition, actor, f"Withdrew the invitation for {invitation.label}.")
    invitation.delete()


@transaction.atomic
def accept_invitation(invitation: OrganizerInvitation, person: User) -> None:
    lock(invitation.competition)
    if is_organizer(person, invitation.competition):
        raise ConflictError("You are an organizer already. The link still works for the person it is for.")
    if not open_invitations().filter(pk=invitation.pk).update(used_by=person):
        raise ConflictError("This link has been used or withdrawn. Ask an organizer for a new one.")
    audit(invitation.competition, person, f"Accepted the invitation for {invitation.label}.")
    add_organizer(invitation.competition, person, person)


def require_no_team(competition: Competition, person: User) -> None:
    if competition.memberships.filter(user=person, stays_bound=True).exists():
        raise ConflictError(f"{person.email} is in a team of {competition}, and organizers see the truth.")


def require_not_shared(competition: Competition, person: User) -> None:
    if competition.event and organizes_event(person, competition.event):
        raise ConflictError(f"{person.email} organizes all of {competition.event}. Remove them under Event.")


@transaction.atomic
def add_organizer(competition: Competition, actor: User | None, person: User) -> None:
    lock(competition)
    require_no_team(competition, person)
    competition.organizers.add(person)
    audit(competition, actor, f"Made {person.email} an organizer.")


@transaction.atomic
def remove_organizer(competition: Competition, actor: User | None, person: User) -> None:
    lock(competition)
    require_not_shared(competition, person)
    if not competition.organizers.exclude(pk=person.pk).exists():
        raise ConflictError("A competition keeps at least one organizer. Invite another first.")
    competition.organizers.remove(person)
    competition.former_organizers.add(person)
    # They may have kept a link that would let them back in.
    competition.organizer_invitations.filter(used_by=None).delete()
    audit(competition, actor, f"Removed {person.email} from the organizers.")


@transaction.atomic
def create_first_organizer(secret: str, email: str, password: str, name: str = "") -> User:
    """Create the operator, who also takes over every imported competition that has no organizer."""
    person = create_operator(secret, email, password, name)
    for competition in Competition.objects.filter(organizers=None).exclude(memberships__user=person):
        add_organizer(competition, None, person)
    unowned = Event.objects.filter(organizers=None)
    person.events.add(*(each for each in unowned if not each.tracks.exclude(organizers=person).exists()))
    return person

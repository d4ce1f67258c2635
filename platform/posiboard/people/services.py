"""Deleting an account. Results stay under the team's name."""

from django.db import transaction
from django.db.models import Q

from posiboard.accounts.models import User
from posiboard.bundles.models import Export
from posiboard.competitions.models import (
    Acceptance,
    AuditEntry,
    Bond,
    Competition,
    Event,
    OrganizerInvitation,
)
from posiboard.competitions.services.records import audit, lock
from posiboard.competitions.services.teams import leave_team
from posiboard.core.models import Job
from posiboard.core.rates import limit_rate
from posiboard.core.refusals import ConflictError, NotAllowedError
from posiboard.people import mentions

CONFIRMATIONS_A_MINUTE = 3


def obstacles_to_deletion(person: User) -> list[str]:
    """Why the account cannot be deleted: each thing that would be left with nobody in charge."""
    others = User.objects.filter(is_active=True).exclude(pk=person.pk)
    organized: list[Event | Competition] = [*person.events.all(), *person.organized.all()]
    found = [
        f"{person.email} is the only organizer of {each}. Add another first."
        for each in organized
        if not others.filter(pk__in=each.organizers.values("pk")).exists()
    ]
    if person.is_superuser and not others.filter(is_superuser=True).exists():
        found.append(f"{person.email} is the site's only operator. Make someone else an operator first.")
    return found


def delete_own_account(person: User, confirmation: str) -> None:
    """`confirmation` is the password, or the address of an account that has no password."""
    if person.is_stand_in:
        raise NotAllowedError("This token belongs to a team, and not to a person's account.")
    limit_rate(f"account deletions:{person.pk}", a_minute=CONFIRMATIONS_A_MINUTE, what="attempts")
    if not person.has_usable_password():
        if confirmation.strip().lower() != person.email:
            raise NotAllowedError("That is not your address, so nothing was deleted.")
    elif not person.check_password(confirmation):
        raise NotAllowedError("That is not your password, so nothing was deleted.")
    delete_account(person)


@transaction.atomic
def delete_account(person: User) -> None:
    _lock_all_of(person)
    if causes := obstacles_to_deletion(person):
        raise ConflictError(*causes)
    teams = [each.team for each in person.memberships.filter(left=None)]
    teammates = [address for team in teams for address in team.addresses]
    for team in teams:
        leave_team(team, person)
    _remember_teams_and_roles(person)
    for competition in person.organized.all():
        audit(competition, person, "Deleted their account, and so stopped being an organizer.")
        # They may have kept a link that would let them back in.
        competition.organizer_invitations.filter(used_by=None).delete()
    _erase_mentions(person, teammates)
    person.memberships.all().delete()
    User.objects.filter(pk=person.pk).delete()


def _lock_all_of(person: User) -> None:
    """Lock what the person is in charge of, so that the last two organizers cannot both leave at once."""
    involved = Q(pk__in=person.organized.values("pk")) | Q(pk__in=person.memberships.values("competition"))
    operators = User.objects.filter(is_superuser=True) if person.is_superuser else User.objects.none()
    for rows in (operators, Event.objects.filter(organizers=person), Competition.objects.filter(involved)):
        for row in rows.order_by("pk"):
            lock(row)


def _remember_teams_and_roles(person: User) -> None:
    """Remember the person's teams and roles, so that signing up again gives no fresh tries or entry."""
    bound = [(each.competition, each.team) for each in person.memberships.filter(stays_bound=True)]
    for competition, team in [*bound, *((each, None) for each in mentions.ever_organized(person))]:
        competition.bonds.get_or_create(team=team, digest=Bond.digest_of(competition, person.email))


def _erase_mentions(person: User, teammates: list[str]) -> None:
    """Replace the person's address in records by a label that still tells deleted accounts apart."""
    nameless = f"deleted account {person.pk}"
    for used in OrganizerInvitation.objects.filter(used_by=person):
        for entry in used.competition.audit_log.filter(action__endswith=f" for {used.label}."):
            entry.action = f"{entry.action.removesuffix(f'{used.label}.')}{nameless}."
            entry.save(update_fields=["action"])
    # An export that waits for its download has a copy of the records.
    Export.objects.filter(competition__in=replace_in_records(person, nameless)).delete()
    mentions.operators_entries(person).update(object_repr=nameless)
    mentions.waiting_mail(person).delete()
    _replace_in_mail(person, nameless, teammates)


def replace_in_records(person: User, replacement: str) -> set[int]:
    """Replace the address in records, and return the keys of the competitions whose records changed."""
    entries = mentions.audit_entries(person)
    for entry in entries:
        entry.actor = replacement if entry.actor == person.email else entry.actor
        entry.action = mentions.replaced(entry.action, person.email, replacement)
    AuditEntry.objects.bulk_update(entries, ["actor", "action"], batch_size=200)
    accepted = Acceptance.objects.filter(user=person)
    accepted.update(actor=replacement)
    return {*(each.competition_id for each in entries), *accepted.values_list("team__competition", flat=True)}


def _replace_in_mail(person: User, replacement: str, teammates: list[str]) -> None:
    """Replace the address in waiting mail. The name, which may be any word, only in mail to acquaintances."""
    for job in Job.objects.filter(kind="mail"):
        body = mentions.replaced(job.arguments["body"], person.email, replacement)
        if person.name and job.arguments["address"] in teammates:
            body = mentions.replaced(body, person.name, replacement)
        if body != job.arguments["body"]:
            Job.objects.filter(pk=job.pk).update(arguments=job.arguments | {"body": body})

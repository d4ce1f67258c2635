"""Starts the record of accepted terms for teams that have only the time of their acceptance."""

from typing import Any


def start_record(competition: Any) -> None:
    """A migration calls this too, so it reaches models only through the competition's relations."""
    unrecorded = list(competition.teams.filter(terms_accepted__isnull=False, acceptances=None))
    if not unrecorded or competition.terms_versions.exists():
        return
    version = competition.terms_versions.create(number=1 if competition.terms else 0, text=competition.terms)
    if not competition.terms:
        return
    changes = competition.audit_log.filter(action__regex=r"^Changed the competition's ([a-z ]+, )*terms[,.]")
    last_changed = changes.order_by("at").values_list("at", flat=True).last()
    for team in (each for each in unrecorded if each.status != "baseline"):
        is_this_text = last_changed is None or last_changed <= team.terms_accepted
        team.acceptances.create(version=version if is_this_text else None, at=team.terms_accepted)

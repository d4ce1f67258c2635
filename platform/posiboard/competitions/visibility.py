"""How much of a phase's results someone may see. Everything that shows a result asks `disclosure`."""

from enum import IntEnum

from posiboard.accounts.models import Viewer
from posiboard.competitions.access import is_organizer
from posiboard.competitions.models import Phase

#: With more tries than this, figures for each logfile would let a team locate the landmarks.
SAFE_TRIES = 3


class Disclosure(IntEnum):
    #: That a try was accepted.
    SEALED = 0
    #: The score alone, to 0.1 m, and ranks that follow the rounded score.
    SCORE = 1
    #: The table to two decimals, fusions, intervals, and a CDF at every fifth percentile to 0.1 m.
    TABLE = 2
    #: Also point errors, maps and the exact CDF.
    EVERYTHING = 3


def invites_probing(phase: Phase) -> bool:
    """Whether a team has so many tries on hidden truth that its results must stay coarse."""
    return phase.kind == Phase.Kind.OPEN or (phase.has_hidden_truth and phase.tries_set > SAFE_TRIES)


def disclosure(phase: Phase, viewer: Viewer | None = None) -> Disclosure:
    """With no viewer, what the public sees."""
    if viewer is not None and is_organizer(viewer, phase.competition):
        return Disclosure.EVERYTHING
    # Before a phase starts it may have baselines, on logfiles that nobody has or a truth that a final seals.
    if phase.competition.published is None or phase.is_sealed() or not phase.has_started():
        return Disclosure.SEALED
    if phase.competition.truth_released or not phase.has_hidden_truth:
        return Disclosure.EVERYTHING
    return Disclosure.SCORE if invites_probing(phase) else Disclosure.TABLE

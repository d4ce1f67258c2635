"""Why a logfile's ground truth cannot be published."""

from collections.abc import Mapping

from posiboard.competitions.models import Competition
from posiboard.datasets.formats import format_of
from posiboard.datasets.models import Logfile
from posiboard_scoring.checks.plausibility import landmark_faults, may_have_faults
from posiboard_scoring.track import Track


def truth_faults(competition: Competition, logfile: Logfile, landmarks: Track) -> list[str]:
    """Why these counted landmarks cannot be published. Only a training logfile may have none."""
    is_scored = logfile.role != Logfile.Role.TRAINING
    if not len(landmarks):
        return [missing_truth(logfile)] * is_scored
    faults = landmark_faults(landmarks, is_walk=format_of(competition).is_walk)
    if is_scored and not landmarks.has_floors and competition.rules.floor_penalty:
        faults.append("Its landmarks name no floor, but the rules have a penalty for a wrong one.")
    return faults


def without_faults(competition: Competition, tracks: Mapping[int, Track]) -> set[int]:
    """The keys of those tracks that plainly have no `truth_faults`, whatever their role."""
    needs_floors = competition.rules.floor_penalty
    doubts = may_have_faults(list(tracks.values())).tolist()
    return {
        key
        for (key, track), is_doubtful in zip(tracks.items(), doubts, strict=True)
        if not is_doubtful and (track.has_floors or not needs_floors)
    }


def missing_truth(logfile: Logfile) -> str:
    if logfile.separate_truth and logfile.landmarks.exists():
        return "All its landmarks are excluded. Let one count again, or remove the logfile."
    lack = (
        "The positions of its landmarks are not filled in: they are all zero"
        if logfile.placeholders
        else "It has no landmarks"
    )
    own_place = format_of(logfile.competition).truth_in
    places = f"in {own_place}, or in" if own_place else "in"
    placing = " Or place them on its page, or with `posiboard landmarks`." * bool(logfile.placeholders)
    return f"{lack}. Give its ground truth {places} a file GT_<logfile name>.csv.{placing}"

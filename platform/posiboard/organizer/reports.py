"""What an organizer should know of a logfile before it is published."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from posiboard.competitions.models import Competition
from posiboard.core.storage import open_stored
from posiboard.datasets.models import Logfile
from posiboard.datasets.selectors import NO_LANDMARKS, Surveyed, landmarks_by_logfile
from posiboard.datasets.services.publishing import missing_truth
from posiboard_scoring.logfile.coverage import LONGEST_WIFI_GAP
from posiboard_scoring.logfile.plausibility import landmark_findings, shared_positions
from posiboard_scoring.track import Track

_PREVIEW_BYTES = 1 << 16
_LONGEST_LINE = 300
_MOST_NAMED = 10


@dataclass(frozen=True)
class Report(Surveyed):
    #: The times of the hidden landmarks whose positions a public logfile also has.
    shared: list[float]

    @property
    def sensors(self) -> list[tuple[str, int, float | None]]:
        """Each tag with its lines, and its lines a second."""
        seconds = self.logfile.seconds
        return [(tag, n, n / seconds if seconds else None) for tag, n in sorted(self.logfile.counts.items())]

    @property
    def findings(self) -> list[str]:
        logfile = self.logfile
        found = list(logfile.notes)
        if logfile.status != Logfile.Status.READY:
            return found
        if len(self.landmarks):
            found += landmark_findings(self.landmarks, logfile.span)
        else:
            found.append(missing_truth(logfile))
        if logfile.placeholders and len(self.landmarks) and not logfile.separate_truth:
            found.append(
                f"Placeholder landmarks, with zeros for a position, are left out: {logfile.placeholders}."
            )
        if self.shared:
            times = "; ".join(f"at {time:.3f} s" for time in self.shared[:_MOST_NAMED])
            more = "; and more, marked in the table" if len(self.shared) > _MOST_NAMED else ""
            have, them = ("has", "it") if len(self.shared) == 1 else ("have", "them")
            found.append(
                f"{len(self.shared)} of {len(self.landmarks)} hidden landmarks {have} a position that "
                f"a public logfile also has, so teams could guess {them}: {times}{more}."
            )
        if logfile.wifi_gaps:
            gaps = "; ".join(f"from {start:.0f} s to {end:.0f} s" for start, end in logfile.wifi_gaps)
            has_wifi = "WIFI" in logfile.counts
            found.append(
                f"Wi-Fi gaps of over {LONGEST_WIFI_GAP:g} s: {gaps}." if has_wifi else "It has no Wi-Fi."
            )
        if logfile.held_back:
            found.append(f"Lines with unknown tags are held back: {', '.join(sorted(logfile.held_back))}.")
        return found


def reports_on(competition: Competition, logfiles: Iterable[Logfile]) -> list[Report]:
    chosen = list(logfiles)
    tracks = landmarks_by_logfile(competition.logfiles.filter(pk__in=[each.pk for each in chosen]))
    public = landmarks_by_logfile(competition.logfiles.exclude(role=Logfile.Role.EVALUATION)).values()
    columns = ("time", "latitude", "longitude", "floor")
    all_public = Track.of(*(np.concatenate([[], *(getattr(each, c) for each in public)]) for c in columns))
    reports = []
    for logfile in chosen:
        landmarks = tracks.get(logfile.pk, NO_LANDMARKS)
        shared = shared_positions(landmarks, [all_public] if logfile.role == Logfile.Role.EVALUATION else [])
        reports.append(Report(logfile, landmarks, landmarks.time[shared].tolist()))
    return reports


def preview(logfile: Logfile, lines: int = 100) -> str:
    """How the public copy starts."""
    with open_stored(logfile.public_key) as file:
        return _as_text(file.read(_PREVIEW_BYTES).splitlines()[:lines])


def lines_tagged(logfile: Logfile, tag: str, most: int = 20) -> str:
    """The first of the original's lines that have this tag."""
    start = f"{tag};".upper().encode()
    with open_stored(logfile.original_key) as file:
        return _as_text(islice((line for line in file if start in line[:_LONGEST_LINE].upper()), most))


def _as_text(lines: Iterable[bytes]) -> str:
    return "\n".join(line[:_LONGEST_LINE].decode(errors="replace").rstrip() for line in lines)

"""Reading a competition's data: what is public, and the ground truth."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from io import BytesIO
from itertools import accumulate, groupby
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np
from django.db.models import Avg, F, Max, Min, Q, QuerySet
from django.db.models.functions import Floor

from posiboard.competitions.hooks import has_running_trials
from posiboard.competitions.models import Competition, Phase
from posiboard.core.storage import read_stored
from posiboard.datasets.formats import format_of
from posiboard.datasets.labels import left_out
from posiboard.datasets.models import Landmark, Logfile, span_of
from posiboard_scoring.clocks import clock_of
from posiboard_scoring.coordinates import Coordinates
from posiboard_scoring.public_site import PublicSite
from posiboard_scoring.track import Track

LANDMARK_FIELDS = ("time", "x", "y", "floor", "building")
NO_LANDMARKS = Track.of_xy([], [], [])


@dataclass(frozen=True)
class LogfileWithLandmarks:
    """A logfile with the landmarks that count, or with none where the reader may not see them."""

    logfile: Logfile
    landmarks: Track

    @property
    def floors(self) -> list[int]:
        return sorted(set(self.landmarks.floor.tolist())) if self.landmarks.has_floors else []

    @property
    def buildings(self) -> list[int]:
        return [] if self.landmarks.building is None else sorted(set(self.landmarks.building.tolist()))


def role_of(phase: Phase) -> Logfile.Role:
    return Logfile.Role.EVALUATION if phase.has_hidden_truth else Logfile.Role.VALIDATION


def published_logfiles(competition: Competition) -> QuerySet[Logfile]:
    return competition.logfiles.filter(published__isnull=False).defer("fingerprint")


def logfiles_of(phase: Phase) -> QuerySet[Logfile]:
    return published_logfiles(phase.competition).filter(role=role_of(phase))


def sites_of(phase: Phase) -> dict[str, str]:
    """The site of each logfile, by name."""
    return dict(logfiles_of(phase).values_list("name", "site"))


def open_roles(competition: Competition) -> list[Logfile.Role]:
    """The roles whose published logfiles can be downloaded now."""
    if competition.published is None:
        return []
    validation = [phase for phase in competition.phases.all() if not phase.has_hidden_truth]
    hidden = [phase for phase in competition.phases.all() if phase.has_hidden_truth]
    uploads = [phase for phase in hidden if phase.takes == Phase.Takes.UPLOADS]
    # A team that had seen a walk could prepare for its trial.
    still_to_stream = any(
        not phase.has_closed() or has_running_trials(phase) for phase in hidden if phase not in uploads
    )
    roles = [Logfile.Role.TRAINING]
    if not validation or any(phase.has_started() for phase in validation):
        roles.append(Logfile.Role.VALIDATION)
    if not still_to_stream and (competition.truth_released or any(phase.has_started() for phase in uploads)):
        roles.append(Logfile.Role.EVALUATION)
    return roles


def landmarks_by_logfile(
    logfiles: QuerySet[Logfile], *, with_excluded: bool = False, but_for: Q | None = None
) -> dict[int, Track]:
    """The landmarks that count, by the primary key of their logfile."""
    landmarks = Landmark.objects.filter(logfile__in=logfiles).exclude(but_for or Q())
    counted = landmarks if with_excluded else landmarks.filter(excluded="")
    # The index gives this order, and NumPy sorts by time faster than the database.
    rows = list(counted.order_by("logfile_id", "pk").values_list("logfile_id", *LANDMARK_FIELDS))
    if not rows:
        return {}
    first = Logfile.objects.select_related("competition").defer("fingerprint").get(pk=rows[0][0])
    coordinates = first.competition.rules.coordinates
    owners, time, x, y, floor, building = ([row[place] for row in rows] for place in range(len(rows[0])))
    if any(0 < column.count(None) < len(rows) for column in (floor, building)):
        groups = groupby(rows, itemgetter(0))
        return {logfile: track_of((row[1:] for row in group), coordinates) for logfile, group in groups}
    # All have the same columns, so one track is cut up. Numbering its rows keeps them in this order.
    floors, buildings = (None if column[0] is None else column for column in (floor, building))
    whole = Track.of_xy(np.arange(len(rows)), x, y, floors, buildings, coordinates)
    times, counts = np.array(time, dtype=np.float64), Counter(owners)
    whole = replace(whole, time=times)[np.lexsort((times, owners))]
    ends = accumulate(counts.values())
    return {pk: whole[end - count : end] for (pk, count), end in zip(counts.items(), ends, strict=True)}


def landmarks_of(logfile: Logfile, *, with_excluded: bool = False) -> Track:
    tracks = landmarks_by_logfile(Logfile.objects.filter(pk=logfile.pk), with_excluded=with_excluded)
    return tracks.get(logfile.pk, track_of([], logfile.competition.rules.coordinates))


def track_of(rows: Iterable[tuple[Any, ...]], coordinates: Coordinates) -> Track:
    """A track from rows of LANDMARK_FIELDS."""
    time, x, y, floor, building = list(zip(*rows, strict=True)) or [()] * len(LANDMARK_FIELDS)
    return Track.of_xy(
        time, x, y, None if None in floor else floor, None if None in building else building, coordinates
    )


def scored_landmarks(logfiles: QuerySet[Logfile]) -> dict[str, Track]:
    """The landmarks by logfile name, without those whose label is left out of the score."""
    labels = logfiles.values_list("competition__left_out_labels", flat=True).first() or []
    tracks = landmarks_by_logfile(logfiles, but_for=left_out(labels))
    return {name: tracks[pk] for name, pk in sorted(logfiles.values_list("name", "pk")) if pk in tracks}


def truth_of(phase: Phase) -> dict[str, Track]:
    """A phase's ground truth. It is secret unless the phase's disclosure is EVERYTHING."""
    return scored_landmarks(logfiles_of(phase))


def public_site(phase: Phase) -> PublicSite:
    """All that the format check may know."""
    return public_site_of(phase.competition, role_of(phase))


def public_site_of(competition: Competition, role: Logfile.Role, *, with_venue: bool = True) -> PublicSite:
    """A template needs no venue."""
    published, rules = published_logfiles(competition), competition.rules
    needed = ("pk", "name", "start", "end", "gnss_place", "public_key")
    logfiles = sorted(published.filter(role=role).values_list(*needed, named=True), key=attrgetter("name"))
    # An excluded landmark is still asked for, so that it can count again.
    truth = landmarks_by_logfile(published.filter(role=role), with_excluded=True)
    labelled = [each for each in logfiles if each.public_key and rules.matching.takes_runs]
    return PublicSite.of(
        {each.name: span_of(each.start, each.end) for each in logfiles},
        _training_places(competition) if with_venue else (),
        [tuple(logfile.gnss_place) for logfile in logfiles if logfile.gnss_place],
        truth={logfile.name: truth[logfile.pk] for logfile in logfiles if logfile.pk in truth},
        labels={
            each.name: format_of(competition).labels(BytesIO(read_stored(each.public_key)))
            for each in labelled
        },
        rules=rules,
    )


def _training_places(competition: Competition) -> list[Track]:
    """One landmark for all those in a cell, on a grid twice as fine as the one that a venue is rounded to."""
    coordinates = competition.rules.coordinates
    cells = {f"cell_{axis}": Floor(F(axis) * (2 * 10.0**coordinates.venue_decimals)) for axis in "xy"}
    training = published_logfiles(competition).filter(role=Logfile.Role.TRAINING)
    groups = Landmark.objects.filter(logfile__in=training, excluded="").values("floor", "building", **cells)
    rows = groups.annotate(Avg("x"), Avg("y")).values_list("floor", "building", "x__avg", "y__avg")
    by_floor = defaultdict(list)
    for floor, building, x, y in rows:
        by_floor[floor, building].append((0, x, y, floor, building))
    return [track_of(each, coordinates) for each in by_floor.values()]


def clock_in_words(competition: Competition, role: Logfile.Role) -> str:
    """A sentence that tells teams which kind of clock the truth is on, or nothing."""
    if competition.rules.matching.key != "time":
        return ""
    landmarks = Landmark.objects.filter(logfile__in=published_logfiles(competition).filter(role=role))
    ends = landmarks.aggregate(Min("time"), Max("time")).values()
    titles = sorted({clock_of(time).title for time in ends if time is not None})
    return f"Times are {' or '.join(titles)}." if titles else ""

"""What looks wrong with a logfile's landmarks, for its organizer to see before publishing."""

from collections.abc import Iterable, Sequence

import numpy as np

from posiboard_scoring.arrays import Flags
from posiboard_scoring.checks.nearby import PointIndex, points_of, units_per_metre
from posiboard_scoring.clocks import clock_of, time_text
from posiboard_scoring.public_site import Span
from posiboard_scoring.reading.findings import listed
from posiboard_scoring.track import Track

#: A brisk run, in metres a second, with some metres to spare for a mark that was tapped late.
FASTEST_WALK, SPARE_METRES = 3.0, 5.0
#: Faster than any vehicle indoors or on a road, and farther than a slip of the finger within a venue.
FASTEST_RIDE, VENUE_METRES = 70.0, 1000.0
#: A fast lift.
LEAST_SECONDS_FOR_A_FLOOR = 1.0
SAME_POSITION_METRES = 0.1

_SPARE_SECONDS = 1.0
_SWAPPED_METRES = 10_000
_MOST_NAMED = 10


def landmark_faults(landmarks: Track, *, is_walk: bool = True) -> list[str]:
    """Faults that block publishing: one sentence for each kind, naming the landmarks by their times."""
    kind, time = landmarks.coordinates, landmarks.time
    names = " and ".join(kind.axes)
    swapped, in_range = _swapped(landmarks), kind.in_range(landmarks.x, landmarks.y)
    placed = landmarks[in_range & ~swapped & landmarks.is_set]
    return _sentences(
        {
            f"Landmarks whose {names} look swapped": _at(time[swapped], is_walk),
            f"Landmarks whose coordinates are not {names} in {kind.title}": _at(
                time[~in_range & ~swapped], is_walk
            ),
            "Landmarks whose position is not filled in": _at(time[~landmarks.is_set], is_walk),
            "Jumps that no one could travel": _jumps(placed, impossible=True) if is_walk else [],
        }
    )


def may_have_faults(tracks: Sequence[Track]) -> Flags:
    """A quick look at many tracks, none of them empty. Those that it clears have no `landmark_faults`."""
    if not tracks:
        return np.zeros(0, dtype=np.bool_)
    kind, points = tracks[0].coordinates, points_of(tracks)
    starts = np.cumsum([0, *map(len, tracks[:-1])])
    is_placed = kind.in_range(*points.T) & kind.is_set(*points.T)
    points[~is_placed] = 0
    extents = np.maximum.reduceat(points, starts) - np.minimum.reduceat(points, starts)
    plane = kind.plane_at(0, 0)
    # Half, as a degree is not equally long everywhere.
    is_wide = extents @ [plane.metres_per_x, plane.metres_per_y] > VENUE_METRES / 2
    return np.asarray(is_wide | ~np.logical_and.reduceat(is_placed, starts))


def landmark_doubts(landmarks: Track, span: Span | None, *, is_walk: bool = True) -> list[str]:
    """Warnings on landmarks that look wrong but may be right."""
    time = landmarks.time
    in_range = landmarks.coordinates.in_range(landmarks.x, landmarks.y)
    placed = landmarks[in_range & ~_swapped(landmarks) & landmarks.is_set]
    doubts = {
        "More than one landmark at the same time": _at(np.unique(time[1:][time[1:] == time[:-1]]), is_walk),
        "Jumps that no one could walk": _jumps(placed, impossible=False) if is_walk else [],
    }
    if span:
        outside = (time < span.start - _SPARE_SECONDS) | (time > span.end + _SPARE_SECONDS)
        heading = f"Landmarks outside the recording ({span.start:.1f} s to {span.end:.1f} s)"
        doubts[heading] = _at(time[outside], is_walk)
    return _sentences(doubts)


def _sentences(findings: dict[str, list[str]]) -> list[str]:
    return [f"{finding}: {listed(cases, _MOST_NAMED, '; ')}." for finding, cases in findings.items() if cases]


def landmark_name(time: float, is_walk: bool) -> str:
    """How a message names a landmark, after the words "the landmark"."""
    return f"at {time_text(time)}" if is_walk else f"numbered {time:.15g}"


def _at(times: Iterable[float], is_walk: bool) -> list[str]:
    return [landmark_name(time, is_walk) for time in times]


def _swapped(landmarks: Track) -> Flags:
    kind, x, y = landmarks.coordinates, landmarks.x, landmarks.y
    swapped = ~kind.in_range(x, y) & kind.in_range(y, x)
    plane = kind.plane_at(0, 0)
    if (
        len(landmarks) < 3
        or np.ptp(x) * plane.metres_per_x + np.ptp(y) * plane.metres_per_y < _SWAPPED_METRES
    ):
        return swapped
    centre = np.median(x), np.median(y)
    is_far = kind.distance(x, y, *centre) > _SWAPPED_METRES
    return swapped | (is_far & (kind.distance(y, x, *centre) < _SWAPPED_METRES))


def _jumps(landmarks: Track, *, impossible: bool) -> list[str]:
    """The jumps that no vehicle could make, or else those that only a walker could not."""
    before, after = landmarks[:-1], landmarks[1:]
    metres = landmarks.coordinates.distance(before.x, before.y, after.x, after.y)
    # An absurd time overflows to infinity, which rightly leaves time for any jump.
    with np.errstate(over="ignore"):
        seconds = (after.time - before.time) / clock_of(landmarks.time.min(initial=np.inf)).ticks_a_second
        too_far = metres > FASTEST_WALK * seconds + SPARE_METRES
        beyond_all = metres > FASTEST_RIDE * seconds + VENUE_METRES
    too_high = np.abs(after.floor - before.floor) * LEAST_SECONDS_FOR_A_FLOOR > seconds
    return [
        (f"{metres[row]:,.0f} m" if too_far[row] else f"floor {before.floor[row]} to {after.floor[row]}")
        + f" between {time_text(before.time[row])} and {time_text(after.time[row])}"
        for row in np.flatnonzero(
            beyond_all if impossible else (too_far | too_high) & (seconds > 0) & ~beyond_all
        )
    ]


def shared_positions(hidden: Sequence[Track], public: Sequence[Track]) -> list[Flags]:
    """For each landmark of each hidden track, whether a public one is on its floor and within 10 cm of it."""
    shared = [np.zeros(len(track), dtype=np.bool_) for track in hidden]
    if not (hidden and public):
        return shared
    floors = np.concatenate([each.floor for each in public])
    places = np.unique(np.column_stack((points_of(public), floors)), axis=0)
    index = PointIndex(places[:, :2])
    for track, flags in zip(hidden, shared, strict=True):
        if len(track):
            own, near = index.pairs_near(points_of([track]), SAME_POSITION_METRES * units_per_metre(track))
            x, y, floor = places[near].T
            metres = track.coordinates.distance(track.x[own], track.y[own], x, y)
            flags[own[(metres <= SAME_POSITION_METRES) & (floor == track.floor[own])]] = True
    return shared

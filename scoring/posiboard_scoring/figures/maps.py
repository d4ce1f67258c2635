"""Tracks and landmarks floor by floor: on the floor's plan, or on metre axes where it has none."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress, cycle
from typing import Any

import numpy as np

from posiboard_scoring.arrays import Floats
from posiboard_scoring.clocks import time_text
from posiboard_scoring.figures.floors import Floors, PlanSource, data_uri
from posiboard_scoring.figures.style import COLOURS, INK, NEUTRAL, SCALE, Figure, numbers, plain, readable
from posiboard_scoring.floormap import FloorMap
from posiboard_scoring.rules import Rules
from posiboard_scoring.scoring.evaluation import ErrorsByLogfile
from posiboard_scoring.scoring.matching.by_time import latest_by
from posiboard_scoring.statistics import ScoredWalk
from posiboard_scoring.track import Track, Tracks

_LANDMARK = {"symbol": "diamond", "size": 10, "line": {"color": "white", "width": 1}}
_WRONG_FLOOR = "#d55e00"


def track_figure(
    tracks: Mapping[str, Track],
    maps: Sequence[FloorMap] = (),
    *,
    landmarks: bool = False,
    sites: Mapping[str, str] | None = None,
    is_walk: bool = True,
    plan_source: PlanSource = data_uri,
) -> Figure:
    """Each track in a colour of its own: estimates as a line, or `landmarks` as numbered points.

    `sites` are the public sites of the tracks' logfiles, by the same names. They choose among the maps.
    The points of what is no walk, such as the rows of a table, are not joined.
    """
    floors = Floors(maps, plan_source)
    for (name, track), colour in zip(tracks.items(), cycle(COLOURS)):
        # A far-off landmark is a fault in the truth, which the organizer must see.
        site = (sites or {}).get(name, "")
        placed = floors.place(track, site, reach=np.inf) if landmarks else floors.place(track, site)
        for view in placed.views:
            rows = placed.rows(view)
            if not is_walk:
                trace = placed.points(rows) | {
                    "marker": {**_LANDMARK, "color": colour} if landmarks else {"color": colour},
                    "text": [f"Sample {track.time[row]:.0f}" for row in rows],
                    "hoverinfo": "text+name",
                }
            elif landmarks:
                trace = placed.points(rows) | {
                    "mode": "lines+markers",
                    "marker": {**_LANDMARK, "color": colour},
                    "line": {"color": colour, "width": 1, "dash": "dot"},
                    "text": [f"Landmark {row + 1} at {time_text(track.time[row], '.1f')}" for row in rows],
                    "hoverinfo": "text+name",
                }
            else:
                trace = placed.line(view) | {"line": {"color": colour, "width": 2}}
            floors.add(view, trace | {"name": plain(name), "legendgroup": plain(name)})
    return floors.figure("Landmarks" if landmarks else "Estimates", showlegend=len(tracks) > 1)


def walk_figure(
    walk: ScoredWalk,
    maps: Sequence[FloorMap],
    colour: str,
    title: str,
    rules: Rules,
    plan_source: PlanSource = data_uri,
) -> Figure:
    """Estimates and landmarks, with a line from each landmark to the estimate that was matched to it.

    `layout.meta.timeline` gives the position at each time, for the page's slider.
    """
    floors, truth, errors = Floors(maps, plan_source), walk.landmarks, walk.errors
    landmarks = floors.place(truth, walk.site)
    # Estimates are drawn where the walk was, whatever building they name: that is where their error shows.
    drawn = walk.drawn_estimates
    drawn = replace(drawn, building=latest_by(landmarks.track, drawn).building)
    if not (truth.has_floors and drawn.has_floors):
        drawn = replace(drawn, floor=latest_by(truth, drawn).floor, has_floors=truth.has_floors)
    estimates = floors.place(drawn, walk.site, may_frame=False)
    matched, is_timed = rules.matching.match(walk.estimates, truth), rules.matching.key == "time"
    for view in estimates.views:
        if is_timed:
            trace = estimates.line(view) | {"line": {"color": colour, "width": 2}}
        else:
            trace = estimates.points(estimates.rows(view)) | {
                "marker": {"color": colour},
                "hoverinfo": "skip",
            }
        floors.add(view, trace | {"name": "Estimates"})
    for view in landmarks.views:
        rows = landmarks.rows(view)
        ends = floors.project(view, matched[rows])
        for name, chosen, line in (
            ("Error", errors.floor_offset[rows] == 0, {"color": NEUTRAL}),
            (
                "Error, on a wrong floor",
                errors.floor_offset[rows] != 0,
                {"color": _WRONG_FLOOR, "dash": "dot"},
            ),
        ):
            if chosen.any():
                x, y = (
                    _segments(a[rows][chosen], b[chosen]) for a, b in zip(landmarks.xy, ends, strict=True)
                )
                floors.add(
                    view, {"name": name, "x": x, "y": y, "mode": "lines", "line": line, "hoverinfo": "skip"}
                )
        labels = [
            (
                f"Landmark {row + 1} at {time_text(truth.time[row], '.1f')}"
                if is_timed
                else rules.matching.named(truth.time[row]).capitalize()
            )
            + f"<br>Error {errors.error[row]:.2f} m"
            + f", estimated on floor {matched.floor[row]}" * (truth.has_floors and matched.has_floors)
            for row in rows
        ]
        marker = {**_LANDMARK, "color": INK}
        floors.add(view, landmarks.points(rows) | {"name": "Landmarks", "marker": marker, "text": labels})
    return floors.figure(
        title, rules, followed=estimates if is_timed else None, colour=colour, showlegend=True
    )


def trouble_figure(
    truth: Tracks,
    teams: Iterable[ErrorsByLogfile],
    maps: Sequence[FloorMap],
    rules: Rules,
    plan_source: PlanSource = data_uri,
    sites: Mapping[str, str] | None = None,
) -> Figure:
    """Where all teams go wrong: each landmark coloured and sized by the median of the teams' errors there."""
    floors, scored = Floors(maps, plan_source), list(teams)
    medians: list[float] = []
    for name, landmarks in truth.items():
        # While the truth is being corrected, a team may still have the errors of other landmarks.
        parts = [part for team in scored if name in team and len(part := team[name]) == len(landmarks)]
        if not parts:
            continue
        means = np.mean([part.error for part in parts], axis=1)
        parts = list(compress(parts, means <= readable(means).max()))
        median = np.median([part.error for part in parts], axis=0)
        wrong_floor = np.count_nonzero([part.floor_offset for part in parts], axis=0)
        medians += median.tolist()
        placed = floors.place(landmarks, (sites or {}).get(name, ""))
        for view in placed.views:
            rows = placed.rows(view)
            labels = [
                f"{plain(name)}, landmark {row + 1}<br>Median error {median[row]:.2f} m"
                + f"<br>{wrong_floor[row]} of {len(parts)} teams on a wrong floor" * landmarks.has_floors
                for row in rows
            ]
            marker = {
                "color": numbers(median[rows]),
                "coloraxis": "coloraxis",
                "size": numbers(7 + 3 * np.sqrt(np.minimum(median[rows], 40)), 1),
                "opacity": 0.9,
                "line": {"color": INK, "width": 1},
            }
            floors.add(view, placed.points(rows) | {"marker": marker, "text": labels})
    scale = {
        "colorscale": SCALE,
        "cmin": 0,
        "cmax": int(np.percentile(readable(medians), 95)) + 1,
        "colorbar": {"title": {"text": "m"}, "thickness": 12, "outlinewidth": 0},
    }
    return floors.figure(
        "Median error of the teams at each landmark", rules, coloraxis=scale, showlegend=False
    )


def _segments(starts: Floats, ends: Floats) -> list[Any]:
    return numbers(np.column_stack([starts, ends, np.full(len(starts), np.nan)]).ravel())

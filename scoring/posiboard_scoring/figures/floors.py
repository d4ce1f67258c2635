"""A figure with a view of each floor, of which a menu shows one at a time."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from posiboard_scoring.figures.style import Figure, axis, figure, numbers
from posiboard_scoring.floormap import FloorMap
from posiboard_scoring.geodesy import LocalFrame
from posiboard_scoring.rules import Rules
from posiboard_scoring.track import Flags, Floats, Integers, Track

#: Gives the `source` of a plan's image.
PlanSource = Callable[[FloorMap], str]

#: Metres from the middle of a floor past which a point is not drawn, so that it cannot shrink all the others.
_FAR = 1000.0
#: A localiser may invent any number of floors. The emptiest of them get no view.
_MOST_VIEWS = 60


def data_uri(plan: FloorMap) -> str:
    return f"data:{plan.media_type};base64,{base64.b64encode(plan.data).decode()}"


@dataclass(eq=False)
class View:
    building: int | None
    floor: int
    #: Counts the views of this building and floor, from 1.
    site: int
    frame: LocalFrame
    plan: FloorMap | None
    #: The x and y of the points that the axes must hold.
    framed: list[tuple[Floats, Floats]] = field(default_factory=list)
    traces: list[dict[str, Any]] = field(default_factory=list)


@dataclass(frozen=True)
class Placed:
    """A track with the view of each point, and its metres there."""

    track: Track
    views: Sequence[View]
    #: An index into `views`, or -1 for a point that is in none.
    view_of: Integers
    xy: tuple[Floats, Floats]

    def rows(self, view: View) -> Integers:
        return np.flatnonzero(self.view_of == self.views.index(view))

    def points(self, rows: Integers) -> dict[str, Any]:
        x, y = self.xy
        return {"x": numbers(x[rows]), "y": numbers(y[rows]), "mode": "markers", "hoverinfo": "text"}

    def line(self, view: View) -> dict[str, Any]:
        """The line breaks wherever the track leaves the view."""
        rows = self.rows(view)
        breaks = np.flatnonzero(np.diff(rows) > 1) + 1
        x, y, time = (np.insert(values[rows], breaks, np.nan) for values in (*self.xy, self.track.time))
        return {
            "x": numbers(x),
            "y": numbers(y),
            "customdata": numbers(time, 1),
            "mode": "lines",
            "hovertemplate": "%{customdata} s",
        }


class Floors:
    def __init__(self, maps: Sequence[FloorMap], plan_source: PlanSource = data_uri) -> None:
        self._maps = maps
        self._plan_source = plan_source
        self._views: list[View] = []

    def place(self, track: Track, *, may_frame: bool = True, reach: float = _FAR) -> Placed:
        """Puts a track on its floors. Without `may_frame`, it does not widen axes that others have set."""
        if track.building is None and (plan := _plan_under(track, self._maps)):
            track = replace(track, building=np.full(len(track), plan.calibration.building))
        buildings = np.zeros_like(track.floor) if track.building is None else track.building
        keys, key_of, counts = np.unique(
            np.column_stack([buildings, track.floor]), axis=0, return_inverse=True, return_counts=True
        )
        has_position = (track.latitude != 0) | (track.longitude != 0)
        views: list[View] = []
        view_of = np.full(len(track), -1)
        x, y = np.full((2, len(track)), np.nan)
        for key in np.argsort(-counts, kind="stable")[:_MOST_VIEWS]:
            rows = np.flatnonzero((key_of.ravel() == key) & has_position)
            if not len(rows):
                continue
            building, floor = keys[key].tolist()
            view = self._view(None if track.building is None else building, floor, track[rows], may_frame)
            x[rows], y[rows] = self.project(view, track[rows])
            rows = rows[np.hypot(x[rows], y[rows]) < reach + max(_size(view.plan))]
            view_of[rows] = len(views)
            views.append(view)
            if may_frame or not view.framed:
                view.framed.append((x[rows], y[rows]))
        return Placed(track, views, view_of, (x, y))

    def project(self, view: View, track: Track) -> tuple[Floats, Floats]:
        """Metres right of and above a plan's bottom left corner, or east and north of the floor's middle."""
        if view.plan is None:
            return view.frame.to_metres(track.latitude, track.longitude)
        return _on_plan(view.plan, track)

    def add(self, view: View, trace: dict[str, Any]) -> None:
        view.traces.append({"type": "scatter", **trace})

    def figure(
        self,
        title: str,
        rules: Rules | None = None,
        followed: Placed | None = None,
        colour: str = "",
        **layout: Any,
    ) -> Figure:
        """With a `followed` track, the last trace is a marker that a slider can move along it."""
        views = sorted(self._views, key=lambda view: (view.building or 0, view.floor))
        if not views:
            return figure([], title, rules, xaxis=axis("East (m)"), yaxis=axis("North (m)"))
        first = max(views, key=lambda view: sum(len(x) for x, _ in view.framed))
        data = [trace | {"visible": view is first} for view in views for trace in view.traces]
        owners: list[View | None] = [view for view in views for _ in view.traces]
        if followed:
            marker = {"color": colour, "size": 16, "line": {"color": "white", "width": 3}}
            data.append(
                {"type": "scatter", "mode": "markers", "marker": marker, "showlegend": False, "name": "Now"}
            )
            owners.append(None)
            layout["meta"] = {"timeline": _timeline(followed, views)}
        plans = [(view, view.plan) for view in views if view.plan]
        several_buildings = len({view.building for view in views}) > 1
        buttons = [
            {
                "label": _label(view, several_buildings),
                "method": "update",
                "args": [
                    {"visible": [owner in (view, None) for owner in owners]},
                    _axes(view)
                    | {f"images[{i}].visible": owner is view for i, (owner, _) in enumerate(plans)},
                ],
            }
            for view in views
        ]
        return figure(
            data,
            title,
            rules,
            **_axes(first),
            images=[self._image(plan) | {"visible": view is first} for view, plan in plans],
            updatemenus=[
                {"buttons": buttons, "active": views.index(first), "x": 0, "xanchor": "left", "y": 1.1}
            ],
            height=560,
            **layout,
        )

    def _view(self, building: int | None, floor: int, points: Track, may_frame: bool) -> View:
        """Floors of the same number get views of their own where they are at different sites."""
        frame = LocalFrame.around(points.latitude, points.longitude)
        namesakes = [view for view in self._views if (view.building, view.floor) == (building, floor)]
        for view in namesakes:
            if not may_frame or np.hypot(*view.frame.to_metres(frame.latitude, frame.longitude)) < _FAR:
                return view
        same_floor = [plan for plan in self._maps if plan.calibration.floor == floor]
        same_building = [plan for plan in same_floor if plan.calibration.building == building]
        plan = _plan_under(points, same_building) or _plan_under(points, same_floor)
        self._views.append(View(building, floor, len(namesakes) + 1, frame, plan))
        return self._views[-1]

    def _image(self, plan: FloorMap) -> dict[str, Any]:
        width, height = _size(plan)
        return {
            "source": self._plan_source(plan),
            "xref": "x",
            "yref": "y",
            "x": 0,
            "y": height,
            "sizex": width,
            "sizey": height,
            "sizing": "stretch",
            "layer": "below",
            "opacity": 0.4,
        }


def _size(plan: FloorMap | None) -> tuple[float, float]:
    if plan is None:
        return 0, 0
    scale = plan.calibration.metres_per_pixel
    return plan.width * scale, plan.height * scale


def _on_plan(plan: FloorMap, track: Track) -> tuple[Floats, Floats]:
    right, down = plan.to_pixels(track.latitude, track.longitude)
    scale = plan.calibration.metres_per_pixel
    return right * scale, (plan.height - down) * scale


def _plan_under(track: Track, plans: Sequence[FloorMap]) -> FloorMap | None:
    """The plan that holds most of the track, if any holds some."""

    def held(plan: FloorMap) -> Flags:
        (x, y), (width, height) = _on_plan(plan, track), _size(plan)
        return (x >= 0) & (x <= width) & (y >= 0) & (y <= height)

    counts = [int(held(plan).sum()) for plan in plans]
    return plans[counts.index(max(counts))] if any(counts) else None


def _label(view: View, several_buildings: bool) -> str:
    named = several_buildings and view.building is not None
    label = f"Building {view.building}, floor {view.floor}" if named else f"Floor {view.floor}"
    return label if view.site == 1 else f"{label} (site {view.site})"


def _axes(view: View) -> dict[str, Any]:
    def extent(values: Floats) -> list[float]:
        low, high = (float(values.min()), float(values.max())) if len(values) else (0, 0)
        margin = 3 + 0.03 * (high - low)
        return numbers([low - margin, high + margin])

    x, y = (np.concatenate(values) for values in zip(*view.framed, strict=True))
    width, height = _size(view.plan)
    # The whole plan, unless the walk would be lost on it.
    if view.plan and len(x) and max(width, height) < 4 * max(np.ptp(x), np.ptp(y), 25):
        x, y = np.append(x, [0, width]), np.append(y, [0, height])
    across, up = ("Across the plan (m)", "Up the plan (m)") if view.plan else ("East (m)", "North (m)")
    # Around a plan the axes shrink to keep its shape. Without one they widen, and fill the figure.
    lines = {
        "showgrid": view.plan is None,
        "zeroline": False,
        "constrain": "domain" if view.plan else "range",
    }
    return {
        "xaxis": axis(across, range=extent(x), **lines),
        "yaxis": axis(up, range=extent(y), scaleanchor="x", **lines),
        # Plans are drawn for paper, so they get white also on a dark page.
        "plot_bgcolor": "white" if view.plan else None,
    }


def _timeline(placed: Placed, views: Sequence[View]) -> dict[str, list[Any]]:
    rows = np.flatnonzero(placed.view_of >= 0)
    menu_places = np.array([views.index(view) for view in placed.views], dtype=np.int64)
    x, y = placed.xy
    return {
        "time": numbers(placed.track.time[rows], 1),
        "x": numbers(x[rows]),
        "y": numbers(y[rows]),
        "view": menu_places[placed.view_of[rows]].tolist(),
    }

"""Posiboard's own method."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from posiboard_baselines.fields.grid import Singles
from posiboard_baselines.fields.site import Site
from posiboard_baselines.local_track import LocalTrack
from posiboard_baselines.motion.levels import Levels, follow_levels
from posiboard_baselines.motion.particles import Gait, ParticleFilter, Particles, draw
from posiboard_baselines.motion.pressure import storey_height
from posiboard_baselines.motion.samples import even_clock
from posiboard_baselines.motion.steps import Steps, read_steps
from posiboard_baselines.motion.survey import Survey
from posiboard_baselines.motion.walls import Plans, read_plans
from posiboard_baselines.radio.localising import Locator, localise_by_radio
from posiboard_baselines.radio.neighbours import knn_fixes
from posiboard_baselines.radio.radio_map import RadioMap, build_radio_map
from posiboard_baselines.radio.scans import Scans
from posiboard_baselines.task import Recording, Task
from posiboard_scoring.errors import InputError
from posiboard_scoring.track import Floats, Track

PARTICLES = 6_000
WALKING = Gait(heading=0.17, stride=0.07)
#: Without steps the walker may move this far in any direction each second.
WANDERING = Gait(jitter=1.0)
#: Measurements share their errors with those just before, so each counts for a fraction: for each step since
#: the last, up to `FRESH_AFTER`, and for each second.
RADIO_WEIGHTS = {"WIFI": 0.03, "BLE4": 0.06, "CELL": 0.03}
MAGNETIC_WEIGHT, FOOTPRINT_WEIGHT, GNSS_WEIGHT = 0.25, 0.007, 0.06
#: Metres. A GNSS fix that claims no better is from indoors, and ignored.
WORST_GNSS = 10.0
#: The steps over which radio is gathered to place the first particles.
OPENING = 30
#: Every so many steps some particles are placed afresh by radio, at these odds.
RESCUE_EVERY, RESCUE_SHARE, RESCUE_ODDS = 10, 0.02, -10.0
#: In log-likelihood. Real plans lack some doors.
WALL_PENALTY = 6.0
FLOOR_WEIGHT = 0.3
PASSES = 3


def localise(task: Task) -> dict[str, Track]:
    survey, plans, storey = Survey(task), read_plans(task), storey_height(task.training)

    def learn(radio_map: RadioMap) -> Locator:
        radio_maps = [radio_map]
        if radio_map.sensor == "WIFI":
            radio_maps.append(build_radio_map(task.each("Mapping BLE4", task.training), "BLE4", survey.place))
        site = Site(survey, radio_maps)

        def locate(logfile: Recording, scans: Scans) -> LocalTrack:
            steps, gait = _motion(logfile, survey)
            levels = _levels(logfile, scans, site, storey)
            walk = _Walk.observe(task, logfile, steps, gait, levels, site, plans)
            times = task.times(logfile)
            return levels.track(times, steps.along(walk.smooth(task.generator()), times))

        return locate

    return localise_by_radio(task, learn, survey.place)


def _motion(logfile: Recording, survey: Survey) -> tuple[Steps, Gait]:
    try:
        return survey.calibrated(read_steps(logfile)), WALKING
    except InputError:
        time = even_clock(logfile, 1)[1:]
        nothing = np.zeros_like(time)
        return Steps(time, nothing + 1, nothing, nothing, np.full((len(time), 3), np.nan), True), WANDERING


def _levels(logfile: Recording, scans: Scans, site: Site, storey: float) -> Levels:
    """Each scan's building is that of its nearest neighbours, and its floors are weighed by the radio field."""
    radio_map = site.radio_maps[0]
    surveyed, _ = radio_map.places.levels()
    buildings = knn_fixes(scans, radio_map, k=5).building
    evidence = np.full((len(scans), len(surveyed)), -np.inf)
    for column, (number, floor) in enumerate(surveyed.tolist()):
        if (inside := buildings == number).any():
            building = site.building(number)
            evidence[inside, column] = building.floor_evidence(
                radio_map.sensor, scans.rss[inside], floor, FLOOR_WEIGHT
            )
    return follow_levels(logfile, scans.time, evidence, surveyed, storey)


@dataclass(frozen=True, eq=False)
class _Walk:
    """What was measured at each stop: the start, and the end of every step."""

    steps: Steps
    gait: Gait
    site: Site
    plans: Plans
    #: (building, floor)
    levels: list[tuple[int, int]]
    #: The log-likelihood over the building's grid, of the scans and of being there at all.
    radio: dict[int, Singles]
    #: Rows of east, north, accuracy and weight.
    gnss: dict[int, list[Floats]]

    @classmethod
    def observe(
        cls,
        task: Task,
        logfile: Recording,
        steps: Steps,
        gait: Gait,
        levels: Levels,
        site: Site,
        plans: Plans,
    ) -> "_Walk":
        at_stops = levels.at(np.concatenate([[logfile.span[0]], steps.time]))
        radio: dict[int, Singles] = {}
        for radio_map in site.radio_maps:
            scans = radio_map.scans_of(logfile)
            for scan, stop, novelty in zip(scans.rss, *steps.stops(scans.time), strict=True):
                number, floor = at_stops[stop]
                building = site.building(number)
                fit = RADIO_WEIGHTS[radio_map.sensor] * building.log_likelihood(radio_map.sensor, scan, floor)
                if radio_map is site.radio_maps[0]:
                    fit += FOOTPRINT_WEIGHT * building.footprint
                radio[stop] = radio.get(stop, np.float32(0)) + np.float32(novelty) * fit

        fixes = logfile["GNSS"][["time", "latitude", "longitude", "accuracy"]].dropna().sort_values("time")
        fixes = fixes[fixes["accuracy"].between(0, WORST_GNSS, inclusive="right")]
        east, north = task.frame.to_metres(fixes["latitude"], fixes["longitude"])
        stops, novelty = steps.stops(fixes["time"].to_numpy(dtype=np.float64))
        gnss = defaultdict(list)
        for stop, fix in zip(
            stops, np.column_stack([east, north, fixes["accuracy"], GNSS_WEIGHT * novelty]), strict=True
        ):
            gnss[stop].append(fix)
        return cls(steps, gait, site, plans, at_stops, radio, dict(gnss))

    def smooth(self, rng: np.random.Generator) -> Floats:
        """A position for each stop. Each pass starts from where the one before it ended."""
        stops = list(range(len(self.levels)))
        particles = Particles.at(self._guess(stops, PARTICLES, rng), self.gait, self.steps.knows_north, rng)
        paths = []
        for _ in range(PASSES):
            path, particles = self._follow(stops, particles, rng)
            paths.append(path[np.argsort(stops)])
            stops.reverse()
        mean: Floats = np.mean(paths[-2:], axis=0)
        return mean

    def _follow(
        self, stops: list[int], start: Particles, rng: np.random.Generator
    ) -> tuple[Floats, Particles]:
        cloud = ParticleFilter(start, rng)
        for done, stop in enumerate(stops):
            if done:
                self._step(cloud, stops[done - 1], stop, rng)
            if done % RESCUE_EVERY == RESCUE_EVERY - 1 and any(
                each in self.radio for each in stops[done : done + RESCUE_EVERY]
            ):
                cloud.scatter(
                    self._guess(stops[done : done + OPENING], int(RESCUE_SHARE * len(start)), rng),
                    RESCUE_ODDS,
                )
            xy = cloud.particles.xy
            if stop in self.radio:
                cloud.weigh(self.site.building(self.levels[stop][0]).grid.interpolate(self.radio[stop], xy))
            for east, north, accuracy, weight in self.gnss.get(stop, ()):
                squares = ((xy[:, 0] - east) ** 2 + (xy[:, 1] - north) ** 2) / accuracy**2
                cloud.weigh(-3 * weight * np.log1p(squares / 4))
            cloud.record()
        return cloud.backtrack(), cloud.particles[cloud.draw(len(start))]

    def _step(
        self, cloud: ParticleFilter[Particles], origin: int, stop: int, rng: np.random.Generator
    ) -> None:
        step, particles, steps = min(origin, stop), cloud.particles, self.steps
        length, heading = steps.length[step] * (stop - origin), steps.heading[step]
        before, particles.xy = (
            particles.xy,
            particles.strides(length, heading, self.gait, steps.knows_north, rng),
        )
        if (walls := self.plans(*self.levels[stop])) is not None:
            cloud.forbid(walls.crossed(before, particles.xy), WALL_PENALTY)
        if np.isfinite(steps.field[step, 0]) and (field := self.site.magnetic(*self.levels[stop])):
            middle, facing = (before + particles.xy) / 2, heading + particles.heading_offset
            cloud.weigh(MAGNETIC_WEIGHT * field.log_likelihood(middle, facing, steps.field[step]))

    def _guess(self, stops: list[int], count: int, rng: np.random.Generator) -> Floats:
        """Positions for the first of these stops, by the next scans and the steps up to them."""
        number = self.levels[stops[0]][0]
        building = self.site.building(number)
        grid, fit = building.grid, building.footprint.astype(np.float64)
        reckoned = self.reckoned
        for stop in stops[: OPENING if self.steps.knows_north else OPENING // 3]:
            if stop in self.radio and self.levels[stop][0] == number:
                moved = (reckoned[stop] - reckoned[stops[0]]) * self.steps.knows_north
                fit += grid.interpolate(self.radio[stop], grid.points + moved)
        chosen = grid.points[draw(np.exp((fit - fit.max()) / 2), count, rng)]
        return chosen + rng.normal(0, grid.cell / 2, chosen.shape)

    @cached_property
    def reckoned(self) -> Floats:
        return np.cumulative_sum(self.steps.moves, axis=0, include_initial=True)

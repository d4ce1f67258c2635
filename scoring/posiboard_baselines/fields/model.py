"""All that `multisensor` learns from the training walks and the maps."""

import numpy as np

from posiboard_baselines.fields.floors import LevelEvidence
from posiboard_baselines.fields.grid import Grid, Singles
from posiboard_baselines.fields.site import RADIO_MODELS, Level, SiteFields, grids_around
from posiboard_baselines.fields.trust import learn_trust
from posiboard_baselines.motion.levels import Levels, follow_levels, staying_on_floors
from posiboard_baselines.motion.pressure import storey_height
from posiboard_baselines.motion.samples import even_clock, unrecorded
from posiboard_baselines.motion.steps import NO_STEPS, Steps, read_steps
from posiboard_baselines.motion.survey import TrainingMotion
from posiboard_baselines.motion.walls import read_plans
from posiboard_baselines.radio.radio_map import RadioMap, build_radio_map
from posiboard_baselines.radio.scans import Readings
from posiboard_baselines.task import Recording
from posiboard_scoring.arrays import Floats
from posiboard_scoring.errors import InputError

LEAST_WALKABLE = 0.02


class Model:
    def __init__(self, survey: TrainingMotion, radio_map: RadioMap) -> None:
        task = survey.task
        radio_maps = [radio_map]
        if radio_map.sensor == "WIFI":
            radio_maps.append(build_radio_map(task.each("Mapping BLE4", task.training), "BLE4", survey.place))
        self.survey, self.plans, self._storey = survey, read_plans(task), storey_height(task.training)
        self.site = SiteFields(radio_maps, survey.courses.values(), grids_around(radio_map.places))
        self.trust = learn_trust(self.site, survey, self.plans)
        self.level_evidence = LevelEvidence(self.site, self.plans)
        self.levels = self.level_evidence.levels
        self._staying = staying_on_floors(task.training)

    def follow_levels(self, logfile: Recording, times: Floats, evidence: Floats) -> Levels:
        """`evidence` is the `level_evidence` of scans at these times."""
        return follow_levels(logfile, times, evidence, self.levels, self._storey, self._staying)

    def log_likelihoods(self, sensor: str, rss: Readings, level: Level) -> Singles:
        """For each scan and each point of the building's grid, for one step's worth of walking."""
        site = self.site
        total = np.zeros((len(rss), len(site.grids[level[0]].points)), dtype=np.float32)
        for source in ((sensor, model) for model in RADIO_MODELS if self.trust[sensor, model]):
            total += self.trust[source] * site.log_likelihoods(source, rss, level)
        if sensor == site.radio_maps[0].sensor:
            total += sum(self.trust[source] * each for source, each in site.footprints(level).items())
        return total

    def walkable(self, level: Level, grid: Grid) -> Singles:
        """For each point, the log of the share of its cell that is not solid. It is never quite none."""
        if (walls := self.plans(*level)) is None:
            return np.zeros(len(grid.points), dtype=np.float32)
        within = (np.indices((3, 3)).reshape(2, -1).T - 1) * grid.cell / 3
        share = (walls.clearance(grid.points + within[:, None]) > 0).mean(axis=0, dtype=np.float32)
        return np.asarray(np.log(share + LEAST_WALKABLE))

    def steps_of(self, logfile: Recording) -> Steps:
        """The logfile's steps, with a blank for each second in which the inertial sensors are silent."""
        seconds = even_clock(logfile, 1)[1:]
        try:
            steps = self.survey.calibrated(read_steps(logfile))
        except InputError:
            return NO_STEPS.with_blanks(seconds)
        return steps.with_blanks(seconds[unrecorded(logfile, "ACCE", seconds)])

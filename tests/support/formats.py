"""A small simulated competition in each format other than GetSensorData's."""

from dataclasses import dataclass

from posiboard.bundles.services.importing import import_bundle
from tests.support.recordings import PLACES, START, WAYPOINTS, ranges, table, trace
from tests.support.site import incoming, make_user

#: The evaluation recording's own name, which is secret.
HIDDEN_NAME = "east_wing_7"
_PHASE = '[[phases]]\nslug = "final"\nkind = "final"\nresults = "{results}"\nopens = 2020-01-01T00:00:00Z\n'
_UWB = """rules = "ipin2023"
format = "other"
coordinates = "local"
[numbers]
floor_penalty = 0
pace = 0
[recordings]
separator = ","
comment = "#"
time_column = 2
time_unit = "ms"
"""
_UWB_TRUTH = ((1.5, 12.3456, 7.8912), (3.25, 13.5791, 8.6424), (5.5, 14.7036, 9.2581))


def _csv(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [header.split(), *rows]).encode()


@dataclass(frozen=True)
class Sample:
    rules: str
    suffix: str
    training: dict
    evaluation: dict
    #: Each is 5 m from its landmark.
    estimates: bytes
    #: The hidden positions, as pairs of x and y.
    positions: list

    def files(self, results="live"):
        toml = f'slug = "sample"\ntitle = "Simulated"\n{self.rules}\n{_PHASE.format(results=results)}'
        roles = {"training": self.training, "evaluation": self.evaluation}
        files = {f"{role}/{name}": data for role, each in roles.items() for name, data in each.items()}
        return {"competition.toml": toml.encode(), **files}

    def imported(self, results="live", more=None, publish=True):
        files = [incoming(name, data) for name, data in (self.files(results) | (more or {})).items()]
        return import_bundle(files, make_user(), publish=publish)


SAMPLES = {
    "microsoft": Sample(
        'rules = "microsoft2021"\n[recordings.floors]\nLG1 = -1',
        ".txt",
        {
            "survey.txt": trace(
                9, start=START - 60_000, waypoints=[(9, 5.5, 6.5), (4000, 7.5, 9.5)], floor="LG1"
            )
        },
        {f"{HIDDEN_NAME}.txt": trace()},
        _csv(
            "logfile timestamp x y floor", [("logfile01", t / 1000, x + 3, y + 4, 3) for t, x, y in WAYPOINTS]
        ),
        [each[1:] for each in WAYPOINTS],
    ),
    "fingerprints": Sample(
        'rules = "ipin2015"',
        ".csv",
        {"survey.csv": table(9, places=[(x + 20, y - 30, *rest) for x, y, *rest in PLACES])},
        {f"{HIDDEN_NAME}.csv": table()},
        _csv("x y floor building", [(x + 3, y + 4, *rest) for x, y, *rest in PLACES]),
        [each[:2] for each in PLACES],
    ),
    "other": Sample(
        _UWB,
        ".uwb",
        {"survey.uwb": ranges(9), "GT_survey.csv": _csv("time x y", [(1.2, 0, 0), (4.7, 2.5, 1.5)])},
        {f"{HIDDEN_NAME}.uwb": ranges(), f"GT_{HIDDEN_NAME}.csv": _csv("time x y", _UWB_TRUTH)},
        _csv("time x y", [(t, x + 3, y + 4) for t, x, y in _UWB_TRUTH]),
        [each[1:] for each in _UWB_TRUTH],
    ),
}

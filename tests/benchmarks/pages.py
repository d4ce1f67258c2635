"""Every page and endpoint that can be fetched, signed in, through Django's whole stack but no socket."""

import json
import statistics

from tests.benchmarks.measuring import Figure
from tests.benchmarks.stage import inside

_SLOW = 0.05


def run(stage):
    found = []
    for teams, times in ((10, 1), (100, 10)):
        with stage.site() as site:
            stage.fill(site, "bench", teams, tries=3 if times == 1 else 1, times=times)
            found.append(json.loads(inside(site, "pages", "bench")))
    usual, large = found
    medians = [statistics.median(seconds for seconds, _ in each.values()) * 1000 for each in found]
    yield Figure(f"Median of {len(large)} routes, ten times", medians[1], "ms", "usual size", medians[0])
    growing = [route for route in usual if large[route][1] > usual[route][1]]
    yield Figure("Routes whose query count grows with the data", len(growing), "routes", ", ".join(growing))
    for route in sorted(usual, key=lambda route: -large[route][0]):
        if large[route][0] > _SLOW:
            yield Figure(
                f"`{route}`, ten times", large[route][0] * 1000, "ms", "usual size", usual[route][0] * 1000
            )

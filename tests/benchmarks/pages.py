"""Every page and endpoint that can be fetched, signed in, through Django's whole stack but no socket."""

import json
import statistics

from tests.benchmarks.measuring import Figure
from tests.benchmarks.stage import SIZES, inside

_SLOW = 0.1


def run(stage):
    for teams, times in ((10, 1), (100, 10)):
        with stage.site() as site:
            stage.fill(site, "bench", teams, tries=3 if times == 1 else 1, times=times)
            yield from page_figures(site, "bench", SIZES[times])
            if times == 1:
                yield from _check_page(stage, site)


def _check_page(stage, site):
    (file := site.folder / "run.csv").write_bytes(stage.submission(0))
    stored, *visits = json.loads(inside(site, "checking", "bench", file))
    what = f"The check page over four maps of {max(stored) / 1e6:.0f} MB"
    for visit, ((size, seconds), *plans) in zip(("first", "second"), visits, strict=True):
        assert len(plans) >= 4
        yield Figure(f"{what}, {visit} visit", seconds * 1000, "ms", f"{size / 1e3:,.0f} kB of HTML")
        size, seconds = map(sum, zip(*plans, strict=True))
        yield Figure(f"Its {len(plans)} maps, {visit} visit", seconds * 1000, "ms", f"{size / 1e6:.1f} MB")


def page_figures(site, slug, size):
    """In processor time, on a second visit. A slow route is listed for the visitor for whom it is slowest."""
    found = json.loads(inside(site, "pages", slug))
    for role in ("organizer", "team", "visitor"):
        own = [(queries, seconds) for who, _, queries, _, seconds in found if who == role]
        median, most = statistics.median(seconds for _, seconds in own), max(own)[0]
        yield Figure(
            f"Median of {len(own)} routes, {role}, {size}", median * 1000, "ms", f"up to {most} queries"
        )
    slowest = {
        route: rest
        for *rest, route in sorted(
            (again, first, queries, role, route) for role, route, queries, first, again in found
        )
    }
    for route, (again, first, queries, role) in sorted(
        slowest.items(), key=lambda each: each[1], reverse=True
    ):
        if max(first, again) > _SLOW:
            beside = f"{queries} queries; first visit {first * 1000:.0f} ms"
            yield Figure(f"`{route}`, {role}, {size}", again * 1000, "ms", beside)

"""Rescoring a phase, by one worker and by two."""

import time

from tests.benchmarks.measuring import Figure
from tests.benchmarks.stage import MODES, inside
from tests.support.operating import query


def run(stage):
    for mode in MODES:
        with stage.site(mode) as site:
            stage.fill(site, "few", 100, tries=3)
            stage.fill(site, "many", 1000, tries=3)
            few, many, shared = (_seconds(site, *each) for each in (("few", 1), ("many", 1), ("many", 2)))
            yield Figure(f"Rescore 3,000 submissions, one worker, {mode}", many, "s", "300 submissions", few)
            yield Figure(f"Rescore 3,000 submissions, two workers, {mode}", shared, "s", "one worker", many)


def _seconds(site, slug, workers):
    """From the first evaluation to the last, so that starting the workers does not count."""
    inside(site, "rescore", slug)
    ((total,),) = query(site, "SELECT count(*) FROM core_job")
    start = None
    with site.running("worker", "--scoring", 0, "--bulk", workers):
        while left := query(site, "SELECT count(*) FROM core_job")[0][0]:
            start = start or (left < total and time.monotonic())
            time.sleep(0.1)
    return time.monotonic() - start

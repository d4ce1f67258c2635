"""The figures for Prometheus. They are read from the database, so every web process gives the same."""

from collections.abc import Iterator

from django.db.models import Count
from prometheus_client import Metric
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from posiboard.core.models import Job
from posiboard.operations.health import storage_works
from posiboard.operations.status import lane_statuses
from posiboard.submissions.models import Submission

_OF_A_LANE = {
    "oldest_job_seconds": ("oldest_seconds", "Age of the oldest job that is queued or running."),
    "workers": ("workers", "Worker processes that are alive."),
    "unaided_workers": ("unaided_workers", "Live workers that the broker fails to wake."),
}


class SiteCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        lanes = lane_statuses()
        jobs = GaugeMetricFamily("posiboard_jobs", "Jobs that have not finished.", labels=["lane", "status"])
        for each in lanes:
            for status in Job.Status.values:
                jobs.add_metric([each.lane, status], getattr(each, status))
        yield jobs
        for name, (figure, meaning) in _OF_A_LANE.items():
            gauge = GaugeMetricFamily(f"posiboard_{name}", meaning, labels=["lane"])
            for each in lanes:
                gauge.add_metric([each.lane], getattr(each, figure))
            yield gauge
        submissions = GaugeMetricFamily("posiboard_submissions", "In all competitions.", labels=["status"])
        counts = dict(Submission.objects.order_by().values_list("status").annotate(Count("pk")))
        for status in Submission.Status.values:
            submissions.add_metric([status], counts.get(status, 0))
        yield submissions
        yield GaugeMetricFamily("posiboard_storage_up", "1 if a file can be stored.", value=storage_works())

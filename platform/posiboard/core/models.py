from django.db import models
from django.utils import timezone


class Lane(models.TextChoices):
    """Each lane has worker processes of its own, so long jobs never hold up a team."""

    SCORING = "scoring"
    BULK = "bulk"


class Job(models.Model):
    """Work that is still to do. This table is the queue of record; a finished job is deleted."""

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        FAILED = "failed"

    kind = models.CharField(max_length=60)
    arguments = models.JSONField(default=dict)
    lane = models.CharField(max_length=10, choices=Lane)
    status = models.CharField(max_length=10, choices=Status, default=Status.QUEUED)
    created = models.DateTimeField(default=timezone.now)
    #: When a queued job may start, or when the lease on a running one ends.
    due = models.DateTimeField(default=timezone.now)
    attempts = models.PositiveSmallIntegerField(default=0)
    #: Names the attempt that holds the lease. No other may finish the job.
    token = models.UUIDField(null=True, blank=True)
    #: The worker that claimed it last.
    worker = models.CharField(max_length=300, blank=True, default="")
    error = models.CharField(max_length=200, blank=True)

    class Meta:
        indexes = [models.Index(fields=["status", "lane", "due"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.pk}"


class Heartbeat(models.Model):
    """The last sign of life from a worker process."""

    worker = models.CharField(max_length=300, primary_key=True)
    lane = models.CharField(max_length=10, choices=Lane)
    seen = models.DateTimeField()
    #: Set while it finds its jobs by itself, as no message reaches it.
    broker_silent = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.worker


class Hit(models.Model):
    """One recent use of something that has a rate limit."""

    key = models.CharField(max_length=100)
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [models.Index(fields=["key", "at"])]

    def __str__(self) -> str:
        return self.key

"""What the workers do for trials: prepare streams ahead of the first call, and end abandoned trials."""

from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from posiboard.competitions.models import Phase
from posiboard.core.models import Lane
from posiboard.core.queue import Attempt, job, log_failure, on_sweep
from posiboard.datasets.models import Logfile
from posiboard.trials.models import Stream, Trial
from posiboard.trials.services.running import end_if_abandoned
from posiboard.trials.services.streaming import prepared_stream, stream_of


@job("prepare stream", Lane.BULK)
def _prepare_stream(attempt: Attempt, logfile_id: int) -> None:
    if logfile := Logfile.objects.filter(pk=logfile_id).first():
        prepared_stream(logfile)


@transaction.atomic
def order_stream(logfile: Logfile) -> None:
    _, is_new = stream_of(logfile)
    if is_new:
        _prepare_stream.enqueue(logfile_id=logfile.pk)


@on_sweep
def order_streams_for_scoring() -> None:
    streaming = Phase.objects.exclude(takes=Phase.Takes.UPLOADS).values("competition")
    logfiles = Logfile.objects.filter(
        ~Exists(Stream.objects.filter(logfile=OuterRef("pk"), source=OuterRef("sha256"))),
        competition__in=streaming,
        role=Logfile.Role.EVALUATION,
        published__isnull=False,
    )
    for logfile in logfiles.exclude(public_key=""):
        order_stream(logfile)


@on_sweep
def end_abandoned_trials() -> None:
    for trial in Trial.objects.filter(abandoned_at__lt=timezone.now()).order_by("abandoned_at"):
        try:
            end_if_abandoned(trial)
        except Exception as error:
            log_failure(f"ending trial {trial.pk}", error)

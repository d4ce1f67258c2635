from importlib.metadata import version

from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_required
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from posiboard.core import queue
from posiboard.core.models import Heartbeat, Job, Lane
from posiboard.core.replies import paged
from posiboard.operations.health import database_works, storage_works
from posiboard.operations.status import lane_statuses, live_workers


@never_cache
@require_safe
def healthz(request: HttpRequest) -> HttpResponse:
    if not database_works():
        return HttpResponse("The database is not taking writes.\n", "text/plain", status=503)
    if not storage_works():
        return HttpResponse("Storage is full or down.\n", "text/plain", status=503)
    return HttpResponse("ok\n", "text/plain")


@never_cache
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token, given = settings.METRICS_TOKEN, request.headers.get("Authorization", "")
    if not (token and constant_time_compare(given, f"Bearer {token}")) and not request.user.is_superuser:
        advice = "Send the site's POSIBOARD_METRICS_TOKEN as a bearer token, or sign in as its operator.\n"
        return HttpResponse(advice, "text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})
    # Imported here, as most sites are never asked.
    from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

    from posiboard.operations.metrics import SiteCollector

    return HttpResponse(generate_latest(SiteCollector()), CONTENT_TYPE_LATEST)


@never_cache
@login_required
@require_safe
def page(request: HttpRequest) -> HttpResponse:
    _require_operator(request)
    running = list(queue.running())
    alive = set(live_workers().values_list("pk", flat=True))
    troubled = Job.objects.exclude(error="").order_by("status", "-created")
    context = {
        "lanes": (lanes := lane_statuses()),
        "has_failed_jobs": any(lane.failed for lane in lanes),
        "workers": [
            (worker, worker.pk in alive, [job for job in running if worker.runs(job)])
            for worker in Heartbeat.objects.order_by("-lane", "worker")
        ],
        "held_mail": troubled.filter(lane=Lane.MAIL, status=Job.Status.QUEUED).first(),
        "page": paged(request, troubled),
        "attempts": queue.ATTEMPTS,
        "storage_works": storage_works(),
        "setup": _setup(),
    }
    return render(request, "operations/page.html", context)


@login_required
@require_POST
def clear_failed_jobs(request: HttpRequest) -> HttpResponse:
    _require_operator(request)
    queue.clear_failed(Job.objects.all())
    messages.success(request, "The failed jobs are cleared.")
    return redirect("operations:page")


def _require_operator(request: HttpRequest) -> None:
    if not request.user.is_superuser:
        raise PermissionDenied


def _setup() -> dict[str, str]:
    broker = "RabbitMQ" if settings.BROKER_URL.startswith("amqp") else "Redis"
    return {
        "Version": version("posiboard"),
        "Address": settings.SITE_URL,
        "Database": connection.display_name,
        "Broker": broker if settings.BROKER_URL else "None: the workers read the job table",
        "Files": "An S3 bucket" if "bucket_name" in settings.STORAGES["default"]["OPTIONS"] else "A folder",
        "Mail": "Sent" if settings.SENDS_MAIL else "Not sent, as no mail server is set",
    }

from django.http import HttpRequest, HttpResponse

from posiboard.core.models import Job


def healthz(request: HttpRequest) -> HttpResponse:
    Job.objects.exists()
    return HttpResponse("ok\n", content_type="text/plain")

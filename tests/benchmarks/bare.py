"""A leaderboard's yardstick: a Django view with no middleware, on the same server, with the same bytes."""

import os
import sys
from functools import cache
from pathlib import Path

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path


@cache
def _content(name):
    return Path(os.environ["BARE_FOLDER"], name).read_bytes()


def view(request, name):
    return HttpResponse(_content(name))


urlpatterns = [path("<name>", view)]


def load_application():
    settings.configure(ROOT_URLCONF=sys.modules[__name__], ALLOWED_HOSTS=["127.0.0.1"], MIDDLEWARE=[])
    return get_wsgi_application()


if __name__ == "__main__":
    from posiboard.cli.serve import web_server

    web_server("127.0.0.1", int(sys.argv[1]), 1).serve(target_loader=load_application, wrap_loader=False)

import os

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from granian.utils.proxies import wrap_wsgi_with_proxy_headers

from posiboard.core.bodies import lingering, noting_arrival
from posiboard.core.turns import taking_turns

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "posiboard.settings")
application = lingering(noting_arrival(taking_turns(get_wsgi_application())))
if settings.TRUSTED_PROXIES:
    application = wrap_wsgi_with_proxy_headers(application, settings.TRUSTED_PROXIES)

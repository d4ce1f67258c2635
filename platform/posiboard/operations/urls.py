from django.urls import path

from posiboard.operations import health

app_name = "operations"
urlpatterns = [path("healthz", health.healthz, name="healthz")]

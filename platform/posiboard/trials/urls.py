from django.urls import path, re_path

from posiboard.trials.views import evaalapi, team

app_name = "trials"
urlpatterns = [
    # Clients join the server, the name and the command by hand, and some double a slash on the way.
    re_path(r"^evaalapi/+(?P<trial>[\w.-]+)/+(?P<command>.*)$", evaalapi.call, name="evaalapi"),
    path("competitions/<slug:slug>/<slug:phase>/trials/", team.page, name="page"),
]

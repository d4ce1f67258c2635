from allauth.account.decorators import secure_admin_login
from django.contrib import admin
from django.urls import include, path

admin.autodiscover()
# Django's own form has no throttle and no second factor.
admin.site.login = secure_admin_login(admin.site.login)  # type: ignore[method-assign]

handler404 = "posiboard.api.not_found.not_found"
urlpatterns = [
    path("", include("posiboard.leaderboard.urls")),
    path("", include("posiboard.trials.urls")),
    path("api/v1/", include("posiboard.api.urls")),
    path("", include("posiboard.competitions.urls")),
    path("", include("posiboard.events.urls")),
    path("", include("posiboard.datasets.urls")),
    path("", include("posiboard.messaging.urls")),
    path("", include("posiboard.portal.urls")),
    path("organize/", include("posiboard.organizer.urls")),
    path("", include("posiboard.people.urls")),
    path("fieldwork/", include("posiboard.fieldwork.urls")),
    path("", include("posiboard.accounts.urls")),
    path("accounts/", include("allauth.urls")),
    path("", include("posiboard.operations.urls")),
    path("admin/", admin.site.urls),
]

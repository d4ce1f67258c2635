from django.urls import path
from drf_spectacular.views import SpectacularAPIView

from posiboard.api import files, submissions

COMPETITION = "competitions/<slug:slug>/"
PHASE = f"{COMPETITION}phases/<slug:phase>/"
SUBMISSION = "submissions/<uuid:submission_id>/"

app_name = "api"
urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    path(f"{COMPETITION}logfiles/", files.LogfilesView.as_view(), name="logfiles"),
    path(f"{COMPETITION}files/", files.FilesView.as_view(), name="files"),
    path(f"{PHASE}submissions/", submissions.SubmissionsView.as_view(), name="submissions"),
    path(f"{PHASE}check/", submissions.CheckView.as_view(), name="check"),
    path(SUBMISSION, submissions.SubmissionView.as_view(), name="submission"),
    path(f"{SUBMISSION}file/", submissions.SubmissionFileView.as_view(), name="submission-file"),
]

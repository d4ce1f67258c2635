from django.urls import path

from posiboard.datasets import views

app_name = "datasets"
urlpatterns = [
    path("competitions/<slug:slug>/data/", views.page, name="page"),
    path("competitions/<slug:slug>/data.zip", views.everything, name="everything"),
    path("competitions/<slug:slug>/<slug:phase>/template.csv", views.submission_template, name="template"),
    path("files/<slug:slug>/<path:path>", views.file, name="file"),
]

from django.urls import path

from posiboard.competitions import views

app_name = "competitions"
urlpatterns = [
    path("", views.home, name="home"),
    path("competitions/<slug:slug>/", views.overview, name="overview"),
]

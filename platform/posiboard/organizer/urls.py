from django.urls import URLPattern, URLResolver

app_name = "organizer"
urlpatterns: list[URLPattern | URLResolver] = []

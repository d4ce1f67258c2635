from django.urls import path

from posiboard.accounts import views

app_name = "accounts"
urlpatterns = [
    path("accounts/", views.profile, name="profile"),
    path("accounts/tokens/", views.tokens, name="tokens"),
    path("accounts/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    # These two come before django-allauth's own, which would promise a mail that cannot be sent.
    path("accounts/password/reset/", views.forgotten_password, name="forgotten-password"),
    path("accounts/email/", views.change_address, name="change-address"),
]

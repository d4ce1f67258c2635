"""What the operator can do for an account."""

from allauth.account.models import EmailAddress
from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from posiboard.accounts.models import User
from posiboard.accounts.services import password_reset_link


@admin.register(User)
class UserAdmin(admin.ModelAdmin[User]):
    list_display = ["email", "name", "may_organize", "is_superuser", "is_active", "joined"]
    list_filter = ["may_organize", "is_superuser", "is_active"]
    search_fields = ["email", "name"]
    ordering = ["email"]
    fields = ["email", "name", "may_organize", "is_superuser", "is_active"]
    actions = ["make_reset_links"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def save_model(self, request: HttpRequest, obj: User, form: object, change: bool) -> None:
        obj.email = obj.email.lower()
        obj.save()
        # The old address must stop signing in.
        EmailAddress.objects.filter(user=obj).exclude(email=obj.email).delete()

    @admin.action(description="Make one-time links that reset the password")
    def make_reset_links(self, request: HttpRequest, users: QuerySet[User]) -> HttpResponse:
        links = [(user, password_reset_link(user)) for user in users]
        return render(request, "accounts/reset_links.html", {"links": links})

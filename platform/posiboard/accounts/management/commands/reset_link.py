from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from posiboard.accounts.models import User
from posiboard.accounts.services import password_reset_link


class Command(BaseCommand):
    help = "Print a one-time link with which the owner of an account sets a new password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(email=options["email"].strip().lower()).first()
        if user is None:
            raise CommandError(f"No account has the address {options['email']}.")
        self.stdout.write(password_reset_link(user))

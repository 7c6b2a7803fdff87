from argparse import ArgumentParser
from typing import Any

from django.contrib.auth.models import User
from django.core.management import CommandError

from backends.process.command_base import ServiceCommand
from dashboard.people import forms, passwords, two_factor
from moderation import audit
from moderation.management import arguments


class Command(ServiceCommand):
    help = "Print a link with which a member, or one of the staff, chooses a new password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username", type=arguments.text)
        parser.add_argument(
            "--remove-two-factor",
            action="store_true",
            help="also remove their authenticator app and recovery codes",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        name = forms.username_for(options["username"])
        user = User.objects.filter(username=name, is_active=True).first()
        if user is None:
            raise CommandError(f"No active user is called {name!r}.")
        if options["remove_two_factor"]:
            two_factor.turn_off(user, audit.shell_user())
        self.stdout.write(passwords.reset_url(user, audit.shell_user()))

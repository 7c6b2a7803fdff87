from argparse import ArgumentParser
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import transaction

from backends.process.command_base import ServiceCommand
from dashboard.models import Role
from dashboard.people import invitations
from moderation import audit
from moderation.management import arguments
from moderation.models import Account, Action


class Command(ServiceCommand):
    help = "Print a link that lets one person join an account's workspace. A new account is made."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("account", type=arguments.text)
        parser.add_argument("--role", choices=Role.values, default=Role.OWNER.value)

    def handle(self, *args: Any, **options: Any) -> None:
        with transaction.atomic():
            account = self._account(options["account"])
            invitation = invitations.create(account, options["role"], audit.shell_user())
        self.stdout.write(invitation.url)

    def _account(self, name: str) -> Account:
        if account := Account.called(name):
            return account
        account = Account(name=name)
        try:
            account.full_clean()
        except ValidationError as error:
            raise CommandError(f"The account's name: {' '.join(error.messages)}") from None
        account.save()
        audit.record(audit.shell_user(), Action.ADD, name, kind="account")
        self.stderr.write(f"Made the account {name}.")
        return account

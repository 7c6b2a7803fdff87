from argparse import ArgumentParser, ArgumentTypeError
from typing import Any

from django.core.exceptions import ValidationError
from django.core.management import CommandError
from django.db import transaction

from backends.process.command_base import ServiceCommand
from moderation import audit
from moderation.accounts import keys
from moderation.management import arguments
from moderation.models import Account, Scope


class Command(ServiceCommand):
    help = "Print a new API key for an account. The account is created if it does not exist."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("account", type=arguments.text)
        parser.add_argument(
            "--scopes",
            type=_scopes,
            default=keys.DEFAULT_SCOPES,
            help="some of preview,moderate,links,webhooks (default: preview,links)",
        )
        parser.add_argument(
            "--fetches-per-minute",
            type=int,
            metavar="N",
            help="the account's limit; 0 means none (default: 600, or its current limit)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        name = options["account"]
        with transaction.atomic():
            account = Account.called(name) or Account(name=name)
            if options["fetches_per_minute"] is not None:
                account.fetches_per_minute = options["fetches_per_minute"]
            try:
                account.full_clean()
            except ValidationError as error:
                causes = (
                    f"{field}: {' '.join(texts)}" for field, texts in error.message_dict.items()
                )
                raise CommandError(" ".join(causes)) from None
            account.save()
            key = keys.issue(account, options["scopes"], audit.shell_user())
        self.stdout.write(key)


def _scopes(text: str) -> list[str]:
    scopes = text.lower().replace(",", " ").split()
    if not scopes or not set(scopes) <= set(Scope.values):
        raise ArgumentTypeError(f"choose from {', '.join(Scope.values)}, not {text!r}")
    return scopes

import io
import sys
from argparse import ArgumentParser
from typing import Any, TextIO, cast

from django.core.management import CommandError

from backends.process.command_base import ServiceCommand
from moderation.models import Account
from shortlinks.models import ShortLink
from shortlinks.transfer import exporting


class Command(ServiceCommand):
    help = "Print short links as CSV, which import_links reads back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--account", metavar="NAME", help="only this account's links")

    def handle(self, *args: Any, **options: Any) -> None:
        links = ShortLink.objects.all()
        if name := options["account"]:
            if (account := Account.called(name)) is None:
                raise CommandError(f"There is no account called {name!r}.")
            links = links.ever_of(account)
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")  # An export is UTF-8 in every locale.
        exporting.write(links, cast("TextIO", self.stdout))

from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from backends.process.command_base import ServiceCommand
from shortlinks import codes

DEFAULT = 10**7
MOST = 10**12


class Command(ServiceCommand):
    help = (
        "After restoring a backup: skip the codes that may have been given out since it was made."
    )

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "--by",
            type=int,
            default=DEFAULT,
            metavar="N",
            help=f"more than the number of links made since the backup (default: {DEFAULT:,})",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not 0 < options["by"] <= MOST:
            raise CommandError(f"--by must be from 1 to {MOST:,}.")
        _, skipped = codes.take_numbers(options["by"])
        self.stdout.write(f"The code sequence moved from {skipped.start:,} to {skipped.stop:,}.")

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

import msgspec
from django.core.management import BaseCommand, CommandError

from moderation.desk import pasted
from previews.inputs import saved_pages


class Job(msgspec.Struct):
    path: str
    url: str


class Command(BaseCommand):
    help = "Print the card of a saved page, with its raw layers. Uses no network."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", nargs="?", type=Path)
        parser.add_argument("--url", help="the address that the page was saved from")
        parser.add_argument(
            "--batch",
            action="store_true",
            help='read {"path", "url"} lines on standard input, and print one card a line',
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["batch"]:
            return self._batch()
        if not (options["file"] and options["url"]):
            raise CommandError("Give a FILE and its --url, or --batch.", returncode=2)
        try:
            url = pasted.only(options["url"], uses_database=False)
            card = saved_pages.card_of(options["file"], url)
        except (OSError, ValueError) as error:
            raise CommandError(str(error), returncode=2) from None
        self.stdout.write(msgspec.json.format(msgspec.json.encode(card)).decode())
        return None

    def _batch(self) -> None:
        bad_lines = 0
        for number, line in enumerate(sys.stdin.buffer, start=1):
            if not (line := line.removeprefix(b"\xef\xbb\xbf").strip()):
                continue
            try:
                job = msgspec.json.decode(line, type=Job)
                card = saved_pages.card_of(Path(job.path), job.url)
            except (msgspec.DecodeError, OSError, ValueError) as error:
                bad_lines += 1
                self.stderr.write(f"Line {number}: {error}")
                card = saved_pages.unreadable(str(error))
            self.stdout.write(msgspec.json.encode(card).decode())
            self.stdout.flush()
        if bad_lines:
            raise CommandError(f"{bad_lines} lines could not be read.")

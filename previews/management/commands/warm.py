import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import CommandError

from backends.process.command_base import ServiceCommand
from fetcher import links
from moderation import audit
from moderation.models import Action
from previews import cards
from previews.inputs import link_files, text_files
from previews.management.support import add_dry_run, counted, fetch_all

MAX_COMPLAINTS = 100


class Command(ServiceCommand):
    help = "Make the cards of a list of links, so that nobody has to wait for them."
    fetches = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="text, CSV, bookmarks or a sitemap; - is standard input")
        parser.add_argument("--lang", type=links.primary_language, default="", help="such as de")
        add_dry_run(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        found = _read(options["file"], options["lang"])
        if notice := text_files.notice_of(found.encoding):
            self.stderr.write(notice)
        for number, cause in found.bad_lines[:MAX_COMPLAINTS]:
            self.stderr.write(f"Skipped line {number}, {cause}")
        if not found.links:
            raise CommandError(f"There is no link in {options['file']}.", returncode=2)
        what = counted(len(found.links), "link")
        skipped = f"{counted(found.repeats, 'repeat')}, {counted(len(found.bad_lines), 'bad line')}"
        if options["dry_run"]:
            self.stdout.write("\n".join(link.url for link in found.links.values()))
            self.stderr.write(f"Would warm {what} (skipped: {skipped}).", str)
            return
        audit.record(audit.shell_user(), Action.WARM, what)
        self.stdout.write(f"Warming {what} (skipped: {skipped}).")
        fetch_all(found.links.values(), cards.request, self.stdout)


def _read(name: str, language: str) -> link_files.LinkList:
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            return link_files.read(file.read(link_files.MAX_BYTES + 1), name, language)
    except (OSError, link_files.Unreadable) as error:
        cause = getattr(error, "strerror", None) or error
        raise CommandError(f"Cannot read {name}: {cause}", returncode=2) from None

"""What the support commands share."""

import sys
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Collection
from typing import Any

from django.core.management import CommandError
from django.core.management.base import OutputWrapper
from tqdm import tqdm

from backends.process.command_base import ServiceCommand
from fetcher.links import Link
from fetcher.urls import InvalidURL
from moderation.desk import pasted
from moderation.desk.outcomes import counted as counted
from moderation.models import Reach
from moderation.targets import Target
from previews import bulk_fetch


class TargetCommand(ServiceCommand):
    """Takes a URL, `--prefix` or `--domain`, and `--dry-run`."""

    note_help = "why, for the audit trail"
    needs_note = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        choice = parser.add_mutually_exclusive_group(required=True)
        choice.add_argument("url", nargs="?", metavar="URL", help="one link, in any spelling")
        choice.add_argument("--prefix", help="every link that starts like this")
        choice.add_argument("--domain", help="a site with its subdomains")
        parser.add_argument("--note", default="", required=self.needs_note, help=self.note_help)
        add_dry_run(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        reach = next(reach for reach in Reach.values if options[reach] is not None)
        try:
            target = pasted.target_in(reach, options[reach])
        except InvalidURL as error:
            raise CommandError(f"{options[reach][:80]!r}: {error}", returncode=2) from None
        self.act(target, options)

    def act(self, target: Target, options: dict[str, Any]) -> None:
        raise NotImplementedError


def add_dry_run(parser: ArgumentParser) -> None:
    parser.add_argument("--dry-run", action="store_true", help="say what would be done, and stop")


def fetch_all(links: Collection[Link], start: bulk_fetch.Start, out: OutputWrapper) -> None:
    """Fetch the links with a progress bar, updated rarely in a log, and print a summary."""
    pause = 0.1 if sys.stderr.isatty() else 10
    progress = tqdm(
        bulk_fetch.run(links, start),
        total=len(links),
        unit=" links",
        mininterval=pause,
        disable=len(links) < 2,
    )
    outcomes = Counter(progress)
    for outcome, count in sorted(outcomes.items(), key=lambda item: (-item[1], item[0])):
        out.write(f"{count:>7,} {outcome}")
    if unfinished := outcomes[bulk_fetch.UNFINISHED]:
        raise CommandError(
            f"Gave up waiting for {counted(unfinished, 'link')}. Run it again later."
        )

import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any, get_args

from django.core.management import CommandError
from tqdm import tqdm

from backends.batches import batched
from backends.process import tuning
from backends.process.command_base import ServiceCommand
from moderation.accounts import usage
from previews.inputs import text_files
from shortlinks.transfer import dates, importing
from shortlinks.transfer.row_parser import Layout
from shortlinks.transfer.sheets import Sheet, Unreadable


class Command(ServiceCommand):
    help = "Import short links from the CSV export of Shlink, Dub, Bitly, YOURLS or Linkcard."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", help="- reads standard input")
        parser.add_argument(
            "--account",
            default="",
            metavar="NAME",
            help="the owner, made if new (default: the one in our own export, else 'default')",
        )
        parser.add_argument("--dry-run", action="store_true", help="check, but save nothing")
        parser.add_argument("--encoding", default="", help="such as cp1251 (default: detected)")
        parser.add_argument("--dates", choices=get_args(dates.Order), help="how to read 03/04/2025")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            sheet = self._open(options["file"], options["encoding"])
            layout = Layout(sheet, options["dates"])
        except Unreadable as error:
            raise CommandError(f"Nothing was imported. {error}") from None
        run = importing.Import(
            layout,
            self._complain,
            account=options["account"],
            dry_run=options["dry_run"],
            notify=self._complain,
        )
        tuning.ease_garbage_collection()
        progress = tqdm(total=len(sheet), unit=" lines", delay=1, disable=not sys.stderr.isatty())
        with progress:
            for rows in batched(sheet, importing.BATCH):
                run.add(rows)
                usage.flush()
                progress.update(rows[-1].line - progress.n)
        outcomes = ("created", "updated", "unchanged", "refused")
        counts = ", ".join(f"{run.outcomes[name]:,} {name}" for name in outcomes)
        if run.outcomes["retired"]:
            counts += f". Codes of deleted links: {run.outcomes['retired']:,} kept from reuse"
        self.stdout.write(
            f"{'Dry run, nothing saved' if options['dry_run'] else 'Links'}: {counts}."
        )
        if run.outcomes["refused"]:
            raise CommandError("Some rows were refused. Correct them and import the file again.")

    def _open(self, name: str, encoding: str) -> Sheet:
        try:
            data = sys.stdin.buffer.read() if name == "-" else Path(name).expanduser().read_bytes()
            sheet = Sheet(data, encoding)
        except OSError as error:
            raise Unreadable(f"{name} cannot be read: {error.strerror}.") from None
        except (LookupError, UnicodeError):
            raise Unreadable(f"{encoding!r} is not the name of a text encoding.") from None
        if not encoding and (notice := text_files.notice_of(sheet.encoding)):
            self.stderr.write(f"{notice} See --encoding.")
        return sheet

    def _complain(self, line: int, cause: str) -> None:
        with tqdm.external_write_mode(sys.stderr):
            self.stderr.write(f"Line {line}: {cause}")

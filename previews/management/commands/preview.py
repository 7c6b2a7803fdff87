import shutil
from argparse import ArgumentParser
from typing import Any

import msgspec
from django.core.management import CommandError

from backends import waiting
from backends.process.command_base import ServiceCommand
from backends.web.problems import Problem
from fetcher import links
from fetcher.urls import InvalidURL
from moderation.desk import pasted
from previews import cards
from previews.card_data import Status
from previews.render import section, terminal

WAIT_SECONDS = 60  # Long enough for a dead process's fetch to be requeued.


class Command(ServiceCommand):
    help = "Print the cards of URLs. Needs no server."
    fetches = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("urls", nargs="+", metavar="URL")
        parser.add_argument(
            "--json", action="store_true", help="one card a line, as the API gives it"
        )
        parser.add_argument("--lang", type=links.primary_language, default="", help="such as de")

    def handle(self, *args: Any, **options: Any) -> None:
        answers, errors = [], []
        for url in options["urls"]:
            try:
                for text in pasted.links(url):
                    link = links.parse_link(text, options["lang"])
                    wanted = cards.RequestOptions(sections=bool(section.name_in(text)))
                    answers.append((cards.request(link, wanted), text))
            except (InvalidURL, Problem) as error:
                errors.append(f"{url[:80]!r}: {getattr(error, 'detail', error)}")
        for answer, url in answers:
            # Also wait for a background refresh, which this process's exit would cut short.
            answer.watch = cards.watch(answer.link, answer.watch.latest, cards.ONLY_NEW)
            waiting.block([answer.watch], WAIT_SECONDS)
            self._print(answer, url, as_json=options["json"])
        if errors:
            raise CommandError("\n".join(errors), returncode=2)

    def _print(self, answer: cards.PendingCard, url: str, *, as_json: bool) -> None:
        if as_json:
            self.stdout.write(msgspec.json.encode(answer.card).decode())
        else:
            width = min(shutil.get_terminal_size().columns, 100)
            bold = self.style.MIGRATE_LABEL  # Plain in a pipe, and with --no-color.
            is_ready = answer.card.status == Status.READY
            part = section.named_by(url, answer.link) if is_ready else None
            self.stdout.write(terminal.draw(answer.card, max(width, 20), bold, part) + "\n\n")

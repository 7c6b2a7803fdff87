from argparse import ArgumentParser, ArgumentTypeError
from datetime import UTC, datetime
from typing import Any

from django.core.management import CommandError

from backends.errors import InvalidInput
from moderation import audit, takedowns
from moderation.desk import coverage, outcomes
from moderation.models import Category
from moderation.targets import Target
from previews.management.support import TargetCommand


class Command(TargetCommand):
    help = "Take a link, a prefix or a site down. It takes effect within two seconds."
    needs_note = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--category", type=str.lower, choices=Category.values, help="the reason clients see"
        )
        parser.add_argument(
            "--until", type=_end, help="when it ends, such as 2030-01-31T12:00; in UTC if not said"
        )

    def act(self, target: Target, options: dict[str, Any]) -> None:
        try:
            note = takedowns.checked_note(options["note"])
        except takedowns.InvalidNote as error:
            raise CommandError(str(error), returncode=2) from None
        if options["dry_run"]:
            stored = outcomes.in_words(coverage.survey([target]))
            self.stdout.write(f"Would take down {target}, which covers {stored}.")
        else:
            self._take_down(target, note, options["category"] or "", options["until"])
        for other in coverage.with_spellings(target)[1:]:
            self.stdout.write(
                f"It does not cover the card of {other}, which is spelt almost alike."
            )

    def _take_down(self, target: Target, note: str, category: str, end: datetime | None) -> None:
        """A term that is not given stays as it is."""
        own = takedowns.in_force(target).first()
        category = category or (own.category if own else coverage.reason_for(target) or "")
        order = outcomes.Order(
            note, category, end or (own.expires_at if own else None), replaces=True
        )
        outcome = outcomes.take_down([target], order, audit.shell_user())
        takedown = takedowns.in_force(target).earliest("id")
        done = "Already taken down:" if own else "Took down"
        self.stdout.write(f"{done} {target} (takedown {takedown.pk}, {takedown.category}).")
        self.stdout.write(" ".join(outcome.sentences[1:]))


def _end(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text.strip())
        return takedowns.checked_end(moment if moment.tzinfo else moment.replace(tzinfo=UTC))
    except (ValueError, InvalidInput) as error:
        raise ArgumentTypeError(str(error)) from None

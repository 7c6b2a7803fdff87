from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError

from moderation import audit, takedowns
from moderation.models import Category
from moderation.targets import Target
from previews.management.support import TargetCommand, counted
from previews.upkeep import search


class Command(TargetCommand):
    help = "Take a link, a prefix or a site down. It takes effect within two seconds."
    needs_note = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--category", type=str.lower, choices=Category.values, help="the reason clients see"
        )

    def act(self, target: Target, options: dict[str, Any]) -> None:
        try:
            note = takedowns.checked_note(options["note"])
        except takedowns.InvalidNote as error:
            raise CommandError(str(error), returncode=2) from None
        if options["dry_run"]:
            stored = counted(sum(1 for _ in search.within(target)), "stored card")
            self.stdout.write(f"Would take down {target}, which covers {stored}.")
            return
        done = "Already taken down:" if takedowns.in_force(target).exists() else "Took down"
        takedown = takedowns.take_down(target, note, audit.shell_user(), options["category"] or "")
        self.stdout.write(f"{done} {target} (takedown {takedown.pk}, {takedown.category}).")

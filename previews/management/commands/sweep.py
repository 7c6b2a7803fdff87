from argparse import ArgumentParser
from typing import Any

from backends.process.command_base import ServiceCommand
from imaging import sweep as image_sweeping
from moderation import audit
from moderation.models import Action
from previews.management.support import add_dry_run, counted
from previews.upkeep import sweep


class Command(ServiceCommand):
    help = "Remove unused cards and images now, as beat does every few minutes."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add_dry_run(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["dry_run"]:
            what = _amounts(sweep.unused().count(), image_sweeping.due().count())
            self.stdout.write(f"Would sweep {what}.")
            return
        what = _amounts(sum(iter(sweep.sweep, 0)), sum(iter(image_sweeping.sweep, 0)))
        audit.record(audit.shell_user(), Action.SWEEP, what)
        self.stdout.write(f"Swept {what}.")


def _amounts(cards: int, images: int) -> str:
    return f"{counted(cards, 'unused card')} and {counted(images, 'image')} due for a check"

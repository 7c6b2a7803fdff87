from typing import Any

from moderation import audit, takedowns
from moderation.targets import Target
from previews import erasing
from previews.management.support import TargetCommand, counted


class Command(TargetCommand):
    help = "Erase all stored data of a link, a prefix or a site. The audit trail keeps a hash."
    note_help = "why, for the audit trail; it is kept, so leave the address out"

    def act(self, target: Target, options: dict[str, Any]) -> None:
        elsewhere: list[Any] = [amount for _, amount in erasing.counting.send(None, target=target)]
        if options["dry_run"]:
            done, traces = "Would erase", erasing.find(target)
        else:
            done, traces = "Erased", erasing.erase(target, audit.shell_user(), options["note"])
        amounts = (
            counted(len(traces.cards), "card"),
            counted(len(traces.images), "image"),
            counted(len(traces.overrides), "override"),
            counted(len(traces.reports), "report"),
            *(counted(number, noun) for number, noun in elsewhere if number),
        )
        self.stdout.write(f"{done} {target}: {', '.join(amounts)}.")
        if takedowns.covering([target.spot]).exists():
            self.stdout.write("Its takedown stays in force, and keeps the address that it needs.")
        else:
            self.stdout.write(
                "It is fetched again if somebody asks for it, unless it is taken down."
            )

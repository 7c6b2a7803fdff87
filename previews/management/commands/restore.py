from typing import Any

from django.core.management import CommandError

from moderation import audit, takedowns
from moderation.desk import coverage, outcomes
from moderation.models import Reach
from moderation.targets import Target
from previews.management.support import TargetCommand


class Command(TargetCommand):
    help = "End the takedown of a link, a prefix or a site."

    def act(self, target: Target, options: dict[str, Any]) -> None:
        own = list(takedowns.in_force(target))
        for takedown in own:
            if not options["dry_run"]:
                takedowns.restore(takedown, audit.shell_user(), options["note"])
            done = "Would restore" if options["dry_run"] else "Restored"
            self.stdout.write(f"{done} {target} (takedown {takedown.pk}).")
        others = [Target.of(each) for each in takedowns.covering([target.spot]) if each not in own]
        if wider := [_command(each) for each in others if each.includes(target)]:
            raise CommandError(f"A wider takedown covers {target}. See: {'; '.join(wider)}")
        if own and not options["dry_run"]:
            for sentence in outcomes.after_restore(coverage.survey([target]).items):
                self.stdout.write(sentence)
        if not own:
            self.stdout.write(f"There is no takedown of {target}.")


def _command(target: Target) -> str:
    option = "" if target.reach == Reach.URL else f"--{target.reach} "
    return f"restore {option}{target.value}"

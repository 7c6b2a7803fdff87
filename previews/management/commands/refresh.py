from typing import Any

from fetcher import links
from fetcher.links import Link
from fetcher.match_keys import match_keys_of
from moderation import audit
from moderation.desk import pasted
from moderation.models import Action, Reach
from moderation.targets import Target
from previews import cards
from previews.management.support import TargetCommand, counted, fetch_all
from previews.upkeep import refreshes, search


class Command(TargetCommand):
    help = "Fetch a link anew with the cards that redirect to it, or all cards of a prefix or site."
    fetches = True

    def act(self, target: Target, options: dict[str, Any]) -> None:
        chosen = _links(target, options["url"])
        what = f"{counted(len(chosen), 'card')} of {target}"
        if options["dry_run"]:
            self.stdout.write(f"Would refresh {what}.")
            return
        audit.record(audit.shell_user(), Action.REFRESH, target, options["note"])
        self.stdout.write(f"Refreshing {what}.")
        fetch_all(chosen, cards.refresh, self.stdout)


def _links(target: Target, typed: str) -> list[Link]:
    if target.reach != Reach.URL:
        return [card.link for card in search.within(target)]
    link = links.parse_link(pasted.only(typed))
    stored = (card for card in search.resembling(link) if target.covers(match_keys_of(card.url)))
    own = [card.link for card in stored] or [link]
    return list({each.key: each for each in (*own, *refreshes.redirecting_to(link))}.values())

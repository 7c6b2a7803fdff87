"""A refresh that somebody asks for: it reaches the cards that redirect to the link, too."""

from contextlib import suppress

from backends.errors import RateLimited
from backends.queues import Priority
from fetcher.links import Link
from moderation import audit, targets
from moderation.models import Action
from previews import cards
from previews.card_data import Status
from previews.upkeep import search

MAX_REDIRECTING = 100


def follow_up(
    answer: cards.PendingCard,
    actor: audit.Actor | None,
    terms: cards.RequestOptions = cards.USUAL_TERMS,
) -> None:
    """Record a refresh that has started, and refresh the cards that redirect to its link.

    Those are charged to the caller, and left out once a limit is reached.
    """
    if answer.card.status == Status.REMOVED:  # Nothing was fetched.
        return
    if actor:
        audit.record(actor, Action.REFRESH, targets.of_link(answer.link.url))
    terms = terms._replace(priority=Priority.BACKGROUND, sections=False)
    with suppress(RateLimited):
        for link in redirecting_to(answer.link):
            cards.refresh(link, terms)


def redirecting_to(link: Link) -> list[Link]:
    return [card.link for card in search.redirecting_to(link, MAX_REDIRECTING)]

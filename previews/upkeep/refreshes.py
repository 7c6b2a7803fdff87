"""What a refresh of a link reaches besides its own card."""

from contextlib import suppress

from backends.errors import RateLimited
from backends.queues import Priority
from fetcher.links import Link
from previews import cards
from previews.upkeep import search

MAX_REDIRECTING = 100


def start_redirecting(link: Link, terms: cards.RequestOptions = cards.USUAL_TERMS) -> None:
    """Refresh the cards that redirect to the link, as far as the caller's fetch limits allow."""
    terms = terms._replace(priority=Priority.BACKGROUND, sections=False)
    with suppress(RateLimited):
        for card in search.redirecting_to(link, MAX_REDIRECTING):
            cards.refresh(card.link, terms)

"""The card that a member sees for one of the account's links."""

from contextlib import suppress

import msgspec
from ada_url import URL

from backends.errors import RateLimited
from fetcher.links import link_to
from moderation.accounts import quotas
from moderation.models import Account
from previews import cards
from previews.card_data import CardData, Picture
from shortlinks import destinations
from shortlinks.cards import alias
from shortlinks.models import ShortLink
from shortlinks.redirect.cached_link import OwnCard


def request(link: ShortLink, fetch_for: Account | None = None) -> cards.PendingCard | None:
    """The target's card with the owner's values on top. None for a target that is no web page.

    It is fetched only with `fetch_for`, and within that account's limit.
    """
    if not destinations.is_web(link.url):
        return None
    target = link_to(URL(link.url).href)
    answer = None
    if fetch_for:
        with suppress(RateLimited):
            answer = cards.request(target, cards.RequestOptions(quotas.fetch_limits(fetch_for)))
    answer = answer or cards.request(target, cards.RequestOptions(fetch=False))
    picture = msgspec.convert(link.card_picture, Picture) if link.card_picture else None
    own = OwnCard(link.card_title, link.card_description, picture)
    answer.adjust = lambda card: alias.dressed(card, own)
    return answer


def stored(link: ShortLink) -> CardData | None:
    """The card as far as it is known, without a fetch."""
    answer = request(link)
    return answer.card if answer else None

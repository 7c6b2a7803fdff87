"""A short link's card: the target's card, with the owner's title, description and image on top."""

from ada_url import URL
from django.conf import settings
from msgspec.structs import replace

from fetcher.extraction.page import Page
from fetcher.failures import Failure
from fetcher.links import Link, link_to
from moderation import blocklist
from previews import card_cache
from previews.aliases import Alias
from previews.card_data import CardData, Status
from previews.overrides import ActiveOverride
from previews.render import public_card
from shortlinks import hosts
from shortlinks.cards.owner_image import RULE
from shortlinks.codes import syntax
from shortlinks.redirect import lookup
from shortlinks.redirect.cached_link import CachedLink, OwnCard


class ShortLinkAliases:
    """Lets the preview API answer for our own links without fetching them."""

    def claims(self, link: Link) -> bool:
        could_be = bool(settings.LINKCARD_SHORT_HOSTS) or "/s/" in link.url or "%" in link.url
        return could_be and hosts.locate(URL(link.url)) is not None

    def resolve(self, link: Link) -> Alias:
        url = URL(link.address)
        domain, path = hosts.locate(url) or (hosts.MAIN, "")
        route = lookup.find_blocking(domain, syntax.without_plus(path) or path)
        if route is None or route.has_ended():
            dead = card_cache.data_of_page(link.url, Page(), Status.PLAIN)
            return _settled(link, replace(dead, reason=Failure.HTTP_ERROR.value))
        query = url.search[1:].encode()
        if block := route.block(query):
            removed = CardData(url=link.url, status=Status.REMOVED.value, reason=block.category)
            return _settled(link, removed)
        return Alias(target_of(route, query, link.language), lambda card: dressed(card, route.card))


def target_of(route: CachedLink, query: bytes, language: str = "") -> Link:
    return link_to(URL(route.location(query)).href, language)


def dressed(card: CardData, own: OwnCard | None) -> CardData:
    """Apply the owner's title, description and image to the target's card, in place."""
    if own is None or card.status == Status.REMOVED:
        return card
    ActiveOverride(own.title, own.description, own.picture).apply_text(card, RULE)
    if own.picture and not blocklist.find(own.picture.spots):
        card.image, card.sources["image"] = public_card.public_image(own.picture), RULE
    return card


def _settled(link: Link, card: CardData) -> Alias:
    """An alias that answers with this card and needs no fetch."""
    return Alias(link, lambda _: card, is_settled=True)

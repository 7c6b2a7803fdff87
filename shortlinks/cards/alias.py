"""A short link's card: the target's card, with the owner's title, description and image on top."""

import time

from ada_url import URL
from django.conf import settings
from msgspec.structs import replace

from fetcher.extraction.page import Page
from fetcher.failures import Failure
from fetcher.links import Link, link_to
from moderation import blocklist
from moderation.blocklist import Block
from previews import card_cache
from previews.aliases import Alias
from previews.card_data import CardData, Status
from previews.overrides import ActiveOverride
from previews.render import public_card
from shortlinks import destinations, hosts
from shortlinks.cards.owner_image import RULE
from shortlinks.clicks.user_agents import PREVIEWER
from shortlinks.codes import syntax
from shortlinks.redirect import lookup
from shortlinks.redirect.cached_link import CachedLink, OwnCard
from shortlinks.redirect.decide import REMOVED, DeadEnd, Visit, Withheld, decide


class ShortLinkAliases:
    """Lets the preview API answer for our own links without fetching them."""

    def claims(self, link: Link) -> bool:
        could_be = (
            bool(settings.LINKCARD_SHORT_HOSTS) or "/s/" in link.url.lower() or "%" in link.url
        )
        return could_be and hosts.locate(URL(link.url)) is not None

    def resolve(self, link: Link) -> Alias:
        url = URL(link.address)
        route = _route_at(url)
        if route is None:
            return _settled(link, _dead_card(link.url))
        query = url.search[1:].encode()
        # The preview API learns what "+" would show to a visitor of whom nothing is known.
        decision = decide(
            route, Visit("HEAD", query, PREVIEWER, True, time.time()), blocklist.current()
        )
        if isinstance(decision, Withheld):
            return _settled(link, withheld_card(link.url, route))
        if isinstance(decision, DeadEnd):
            block = route.block_of_any_target(query) if decision is REMOVED else None
            return _settled(link, _removed_card(link.url, block) if block else _dead_card(link.url))
        if not destinations.is_web(decision.location):
            return _settled(link, card_of_app_link(link.url, route))
        target = link_to(URL(decision.location).href, link.language)
        return Alias(target, lambda card: dressed(card, route.card))

    def destination(self, link: Link) -> Link | None:
        """The target that is blocked, if one is, and else the main one."""
        route = _route_at(URL(link.address))
        if route is None:
            return None
        others = route.policy.destinations() if route.policy else []
        aims = [route.aimed_at(each) for each in [None, *others]]
        aim = next((each for each in aims if each.block()), route)
        return target_of(aim, b"", link.language) if destinations.is_web(aim.target) else None


def withheld_card(short_url: str, route: CachedLink) -> CardData:
    """The card of a link with a password or a visit limit. It has nothing of the target."""
    return _own_card(short_url, route, "Protected link")


def card_of_app_link(short_url: str, route: CachedLink) -> CardData:
    """The card of a link to such as a mailto: address, which has no page to fetch."""
    return _own_card(short_url, route, None)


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


def _route_at(url: URL) -> CachedLink | None:
    domain, path = hosts.locate(url) or (hosts.MAIN, "")
    return lookup.find_blocking(domain, syntax.without_plus(path) or path)


def _own_card(short_url: str, route: CachedLink, title: str | None) -> CardData:
    card = card_cache.data_of_page(short_url, Page(), Status.READY if route.card else Status.PLAIN)
    return dressed(replace(card, title=title or card.title), route.card)


def _dead_card(short_url: str) -> CardData:
    card = card_cache.data_of_page(short_url, Page(), Status.PLAIN)
    return replace(card, reason=Failure.HTTP_ERROR.value)


def _removed_card(short_url: str, block: Block) -> CardData:
    return CardData(url=short_url, status=Status.REMOVED.value, reason=block.category)


def _settled(link: Link, card: CardData) -> Alias:
    """An alias that answers with this card and needs no fetch."""
    return Alias(link, lambda _: card, is_settled=True)

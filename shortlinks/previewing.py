"""A short link's card: its target's, with whatever the owner has put in its place."""

from ada_url import URL
from django.conf import settings

from fetcher.links import Link, link_to
from moderation import blocklist
from moderation.api.problems import Problem
from moderation.spots import spots_of
from previews import presenting
from previews.aliases import Alias
from previews.shapes import CardData, Status
from shortlinks import hosts, spelling
from shortlinks.own_cards import RULE
from shortlinks.redirect import lookup
from shortlinks.redirect.routes import OwnCard, Route


class ShortLinkAliases:
    """Lets the preview API answer for our own links without a fetch of ourselves."""

    def claims(self, link: Link) -> bool:
        could_be = bool(settings.LINKCARD_SHORT_HOSTS) or "/s/" in link.url or "%" in link.url
        return could_be and hosts.locate(URL(link.url)) is not None

    def resolve(self, link: Link) -> Alias:
        url = URL(link.address)
        domain, path = hosts.locate(url) or (hosts.MAIN, "")
        route = lookup.find_blocking(domain, spelling.without_plus(path) or path)
        if route is None or route.has_ended():
            raise Problem(404, "This short link does not exist, or no longer does.")
        query = url.search[1:].encode()
        if route.block(query):
            # The card of whichever address is taken down is a removed one, and needs no fetch.
            target = target_of(route, query)
            return Alias(target if blocklist.find(spots_of(target.url)) else _own_link(route))
        return Alias(target_of(route, query, link.language), lambda card: dressed(card, route.card))


def target_of(route: Route, query: bytes, language: str = "") -> Link:
    return link_to(URL(route.location(query)).href, language)


def dressed(card: CardData, own: OwnCard | None) -> CardData:
    if own is None or card.status == Status.REMOVED:
        return card
    if own.title:
        card.title, card.sources["title"] = own.title, RULE
    if own.description:
        card.description, card.sources["description"] = own.description, RULE
    if own.picture and not blocklist.find(own.picture.spots):
        card.image, card.sources["image"] = presenting.public_image(own.picture), RULE
    if own.title and card.status == Status.PLAIN:
        card.status, card.reason, card.retryable = Status.READY.value, None, False
    return card


def _own_link(route: Route) -> Link:
    return link_to(URL(hosts.short_url(route.name)).href)

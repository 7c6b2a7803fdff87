"""Tells the support desk which cards a takedown covers, and what the API says of a link."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from backends.web.problems import Problem
from fetcher.links import Link, link_to
from imaging import images, references, refusals
from imaging.models import Image, Purpose
from moderation import blocklist
from moderation.desk.coverage import Item
from moderation.targets import Target
from previews import cards
from previews.card_data import Status
from previews.models import Card
from previews.upkeep import search


def cards_within(targets: Sequence[Target]) -> Iterator[Item]:
    return map(item_of, search.within(*targets))


def item_of(card: Card) -> Item:
    spots = card.spots
    return Item("card", card.url, spots, partial(blocklist.find, spots))


def images_within(targets: Sequence[Target]) -> Iterator[Item]:
    for image in references.images_within(targets):
        if image.purpose == Purpose.CARD and image.digest:
            yield Item("image", image.source, image.spots, partial(blocklist.find, image.spots))


def image_from(link: Link) -> Image | None:
    """The record of a card's image whose original is at the link."""
    keys = [images.key_of(source, Purpose.CARD) for source in (link.address, link.url)]
    return Image.objects.filter(key__in=keys).first()


class StoredCards:
    def opened_by(self, address: str) -> list[str]:
        card = search.best_match(link_to(address))
        return [card.url] if card else []

    def reason_for(self, address: str) -> str | None:
        link = link_to(address)
        try:
            card = cards.request(link, cards.RequestOptions(fetch=False)).card
        except Problem:  # A short link of ours that cannot be looked up.
            return None
        if card.status == Status.REMOVED:
            return card.reason
        routes = [card.spots for card in search.of_link(link)]
        if not routes and (image := image_from(link)):
            routes = [refusals.blocked_spots(image)]
        block = next(filter(None, map(blocklist.find, routes)), None)
        return block.category if block else None

    def is_sensitive(self, keys: Iterable[str]) -> bool:
        return any(card.page.sensitive for card in Card.objects.filter(key__in=keys))

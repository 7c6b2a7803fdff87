"""Our own URLs, such as short links, get their target's card, so we never fetch ourselves."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from fetcher.links import Link
from previews.card_data import CardData


class Alias(NamedTuple):
    target: Link
    adjust: Callable[[CardData], CardData] | None = None
    is_settled: bool = False  # There is nothing to fetch, and `adjust` gives the whole card.


class Resolver(Protocol):
    def claims(self, link: Link) -> bool:
        """Whether the link is this resolver's. Runs on the event loop, so it must not block."""

    def resolve(self, link: Link) -> Alias:
        """Find the link's target. May use the database."""

    def destination(self, link: Link) -> Link | None:
        """The web page behind a link whose alias is settled, which only staff may be told."""


_resolvers: list[Resolver] = []


def register(resolver: Resolver) -> None:
    _resolvers.append(resolver)


def is_alias(link: Link) -> bool:
    return any(resolver.claims(link) for resolver in _resolvers)


def resolve(link: Link) -> Alias:
    for resolver in _resolvers:
        if resolver.claims(link):
            return resolver.resolve(link)
    return Alias(link)


def destination(link: Link) -> Link | None:
    """For staff: where a link with a settled alias leads, though it is stopped or protected."""
    return next((each.destination(link) for each in _resolvers if each.claims(link)), None)

"""Links of our own, such as short links, whose card is another link's and needs no fetch of us."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from fetcher.links import Link
from previews.shapes import CardData


class Alias(NamedTuple):
    target: Link
    adjust: Callable[[CardData], CardData] | None = None
    is_settled: bool = False  # There is nothing to fetch, and `adjust` gives the whole card.


class Resolver(Protocol):
    def claims(self, link: Link) -> bool:
        """Quick, and without the database: the event loop asks it."""

    def resolve(self, link: Link) -> Alias:
        """May use the database."""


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

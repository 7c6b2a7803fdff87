"""What a takedown covers, and whether it is down. The apps above register what they store."""

from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple, Protocol

from fetcher.match_keys import match_keys_of
from moderation import blocklist, targets
from moderation.blocklist import Block
from moderation.models import Reach, Takedown
from moderation.targets import Target

MAX_ITEMS = 10_000  # Of one kind, in one survey.
PARTLY = "further short link target"  # The noun of a rule, variant or fallback. Its link stays.


class Item(NamedTuple):
    """A card, short link or image."""

    noun: str
    address: str
    spots: list[str]
    block: Callable[[], Block | None]  # What keeps it from being served at this moment.


class Survey(NamedTuple):
    items: list[Item]
    is_cut: bool  # There are more than these.


class Cards(Protocol):
    def opened_by(self, address: str) -> list[str]:
        """The URLs of the stored cards that a search for the address opens."""

    def reason_for(self, address: str) -> str | None:
        """The category with which the API refuses the address, or None if it is served."""

    def is_sensitive(self, keys: Iterable[str]) -> bool:
        """Whether any of the cards with these keys is marked as sensitive."""


Finder = Callable[[Sequence[Target]], Iterable[Item]]

_finders: list[Finder] = []
_cards: list[Cards] = []


def register(finder: Finder) -> None:
    """Add a function that yields each item that any of the targets covers, once."""
    _finders.append(finder)


def register_cards(cards: Cards) -> None:
    _cards.append(cards)


def survey(chosen: Sequence[Target]) -> Survey:
    found = [list(islice(finder(chosen), MAX_ITEMS + 1)) for finder in _finders if chosen]
    items = [item for kind in found for item in kind[:MAX_ITEMS]]
    return Survey(items, any(len(kind) > MAX_ITEMS for kind in found))


def with_spellings(target: Target) -> list[Target]:
    """The target, and for a link without a card, the cards that are spelt almost like it."""
    if target.reach != Reach.URL:
        return [target]
    others = (url for url in _opened_by(target.value) if not target.covers(match_keys_of(url)))
    return [target, *map(targets.of_link, others)]


def is_known(address: str) -> bool:
    """Whether exactly this link has a card or a takedown."""
    target = targets.of_link(address)
    has_card = any(target.covers(match_keys_of(url)) for url in _opened_by(address))
    return has_card or Takedown.objects.filter(fingerprint=target.fingerprint).exists()


def reason_for(target: Target) -> str | None:
    """The category under which all of the target is down, also by a redirect. Else None."""
    if target.reach == Reach.URL:
        return next(filter(None, (cards.reason_for(target.value) for cards in _cards)), None)
    block = next(iter(blocks_over(target)), None)
    return block.category if block else None


def is_sensitive(card_keys: Sequence[str]) -> bool:
    return any(cards.is_sensitive(card_keys) for cards in _cards)


def blocks_over(target: Target) -> list[Block]:
    """The takedowns and list entries that cover all of the target."""
    if target.reach == Reach.URL:
        return list(filter(None, [blocklist.find([target.spot])]))
    found = blocklist.current().matches([target.spot])
    # A listed URL has a match key for its target, and covers no prefix or site.
    return [b for b in found if b.reach != Reach.URL and Target(b.reach, b.target).includes(target)]


def _opened_by(address: str) -> list[str]:
    return [url for cards in _cards for url in cards.opened_by(address)]

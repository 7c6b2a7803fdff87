"""Saving a card's row, updating the card cache and waking the requests that wait for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple

from backends import current
from backends.db.leases import NO_LEASE
from moderation.models import Change
from previews import card_cache, signals
from previews.card_cache import CachedCard
from previews.models import Card
from previews.upkeep import domain_health

Fields = dict[str, Any]


class _Saved(NamedTuple):
    card: Card
    entry: CachedCard


_held_back: ContextVar[list[_Saved] | None] = ContextVar("held_back", default=None)


def topic_of(key: str) -> str:
    return f"card:{key}"


def publish(card: Card, fields: Fields) -> bool:
    """Save and cache the card. Returns False, unsaved, if its row changed since it was read."""
    is_first_result = not card.fetched_at or (
        card.status == card_cache.PENDING and card.awaited_image
    )
    if not is_first_result:
        signals.publishing.send(Card, card=card)
    may_have_had_redirects = card.visited[1:] or card.forced_at
    if not card.write(**fields):
        return False
    if "visited" in fields and (may_have_had_redirects or (card.visited[1:] and card.spots[1:])):
        signals.redirected.send(Card, card=card)
    if card.status != card_cache.PENDING or not card.lease:  # Or there is nothing to show yet.
        saved, held_back = _Saved(card, card_cache.entry_of(card)), _held_back.get()
        if held_back is None:
            _announce([saved])
        else:
            held_back.append(saved)
    return True


@contextmanager
def together() -> Iterator[None]:
    """Cache the block's cards and wake their waiters at its end, in one round trip each."""
    saved: list[_Saved] = []
    token = _held_back.set(saved)
    try:
        yield
    finally:
        _held_back.reset(token)
        _announce(saved)


def conclude(card: Card, fields: Fields) -> bool:
    """End the card's fetch: publish it, release its lease and count it in the site's health."""
    was_forced = card.forced_at is not None
    if not publish(card, fields | NO_LEASE | {"awaited_image": "", "forced_at": None}):
        return False
    if was_forced:  # Invalidate other caches, where the old card may still be fresh.
        Change.announce(card_cache.TOPIC, card.key)
    domain_health.note(card)
    return True


def _announce(saved: list[_Saved]) -> None:
    card_cache.remember_all((card.key, entry) for card, entry in saved)
    news = [(topic_of(card.key), card_cache.encode(entry)) for card, entry in saved]
    current.wakeups().publish_all(news)
    for card, _ in saved:
        signals.published.send(Card, card=card)

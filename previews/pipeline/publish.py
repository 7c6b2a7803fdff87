"""Saving a card's row, updating the card cache and waking the requests that wait for it."""

from typing import Any

from backends import current
from backends.db.leases import NO_LEASE
from moderation.models import Change
from previews import card_cache, signals
from previews.models import Card
from previews.upkeep import domain_health

Fields = dict[str, Any]


def topic_of(key: str) -> str:
    return f"card:{key}"


def publish(card: Card, fields: Fields) -> bool:
    """Save and cache the card. Returns False, unsaved, if its row changed since it was read."""
    if card.fetched_at:
        signals.publishing.send(Card, card=card)
    may_have_had_redirects = card.visited[1:] or card.forced_at
    if not card.write(**fields):
        return False
    if "visited" in fields and (may_have_had_redirects or (card.visited[1:] and card.spots[1:])):
        signals.redirected.send(Card, card=card)
    entry = card_cache.entry_of(card)
    card_cache.remember(card.key, entry)
    if card.status != card_cache.PENDING or not card.lease:
        current.wakeups().publish(topic_of(card.key), card_cache.encode(entry))
        signals.published.send(Card, card=card)
    return True


def conclude(card: Card, fields: Fields) -> bool:
    """End the card's fetch: publish it, release its lease and count it in the site's health."""
    was_forced = card.forced_at is not None
    if not publish(card, fields | NO_LEASE | {"awaited_image": "", "forced_at": None}):
        return False
    if was_forced:  # Invalidate other caches, where the old card may still be fresh.
        Change.announce(card_cache.TOPIC, card.key)
    domain_health.note(card)
    return True

"""Saving a card's row, updating the card cache and waking the requests that wait for it."""

from typing import Any

from backends import current
from backends.db.leases import NO_LEASE
from moderation.models import Change
from previews import entries, health
from previews.models import Card

Fields = dict[str, Any]


def topic_of(key: str) -> str:
    return f"card:{key}"


def publish(card: Card, fields: Fields) -> bool:
    """Save and cache the card. Returns False, unsaved, if its row changed since it was read."""
    if not card.write(**fields):
        return False
    entry = entries.entry_of(card)
    entries.remember(card.key, entry)
    if card.status != entries.PENDING or not card.lease:
        current.wakeups().publish(topic_of(card.key), entries.encode(entry))
    return True


def conclude(card: Card, fields: Fields) -> bool:
    """End the card's fetch: publish it, release its lease and count it in the site's health."""
    was_forced = card.forced_at is not None
    if not publish(card, fields | NO_LEASE | {"awaited_image": "", "forced_at": None}):
        return False
    if was_forced:  # Invalidate other caches, where the old card may still be fresh.
        Change.announce(entries.TOPIC, card.key)
    health.note(card)
    return True

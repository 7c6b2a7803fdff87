"""Writing a leased card's row, and telling the cache and the waiters."""

from typing import Any

from backends import current
from backends.leases import NO_LEASE
from moderation.models import Change
from previews import entries, health
from previews.models import Card

Fields = dict[str, Any]


def topic_of(key: str) -> str:
    return f"card:{key}"


def publish(card: Card, fields: Fields) -> bool:
    """False if the row has changed since it was read, in which case nothing is written."""
    if not card.write(**fields):
        return False
    entry = entries.entry_of(card)
    entries.remember(card.key, entry)
    if card.status != entries.PENDING or not card.lease:
        current.wakeups().publish(topic_of(card.key), entries.encode(entry))
    return True


def conclude(card: Card, fields: Fields) -> bool:
    """Publish, and give the lease up."""
    was_forced = card.forced_at is not None
    if not publish(card, fields | NO_LEASE | {"awaited_image": "", "forced_at": None}):
        return False
    if was_forced:  # Other caches may hold the old card as fresh.
        Change.announce(entries.TOPIC, card.key)
    health.note(card)
    return True

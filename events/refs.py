"""Recording which links a message holds, and marking them when their cards are written."""

from collections.abc import Mapping
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.utils import timezone

from backends.db import single_row
from events import card_events, relay
from events.models import FollowedLink, Ref
from fetcher.links import Link, digest
from moderation.models import Account
from previews import card_cache
from previews.cards import PendingCard
from previews.models import Card


def follow(account: Account, ref: str, cards: Mapping[Link, PendingCard], **kwargs: Any) -> None:
    """Have the events of these cards reach the account. A repeat only extends the time."""
    now = timezone.now()
    expires_at = now + timedelta(days=settings.LINKCARD_REF_DAYS)
    for link, answer in cards.items():
        key, card_key = FollowedLink.key_of(link), answer.link.key
        # The ref comes first, so that it is there when the relay finds the link due.
        ref_key = digest(f"{account.pk} {key} {ref}")
        row = Ref(key=ref_key, account_id=account.pk, link_id=key, name=ref, expires_at=expires_at)
        single_row.upsert(row, ["expires_at"])
        followed = FollowedLink(
            key=key,
            address=link.url if link.shared_url else link.address,  # With its start time.
            language=link.language,
            card_key=card_key,
            due_at=now + card_events.LOOK_AGAIN,
            expires_at=expires_at,
        )
        single_row.upsert(followed, ["card_key", "due_at", "expires_at"])
        if answer.watch.is_done or _has_just_ended(card_key):
            relay.look_at(card_key)


def note_publishing(card: Card, **kwargs: Any) -> None:
    """Mark the card's links ahead of its write, in case this process dies before its relay looks.

    A link stays marked while its card is being fetched, so the mark cannot be used up too soon.
    """
    links = FollowedLink.objects.filter(card_key=card.key)
    links.update(due_at=timezone.now() + card_events.LOOK_AGAIN)


def note_published(card: Card, **kwargs: Any) -> None:
    relay.look_at(card.key)


def _has_just_ended(card_key: str) -> bool:
    """Whether the fetch ended before the ref was stored, so that no relay has been told of it."""
    entry = card_cache.cached(card_key)
    return entry is not None and not entry.is_busy

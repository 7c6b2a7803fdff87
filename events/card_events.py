"""Compares followed cards with what was last said of them, and makes events of the differences.

Fetches, overrides and takedowns all come down to this one comparison, so whatever does not change
the card that a client would get makes no event.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta

import msgspec
from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from backends.batches import batched
from backends.db import bulk_insert
from backends.queues import Priority
from events import match_keys, presenting
from events.models import Event, EventType, FollowedLink, Ref
from fetcher.failures import Failure
from fetcher.links import digest
from previews import cards
from previews.card_data import CardData, Status
from previews.cards import PendingCard

LOOK_AGAIN = timedelta(seconds=5)  # For when the process that saved a card dies before it looks.
REFS_PER_EVENT = 100
# These describe the fetch rather than the page.
UNCOMPARED = {"fetched_at", "fresh_until", "http_status", "refresh_failure", "retryable", "sources"}
LINK_STATE = ["card_key", "status", "card_digest", "match_keys_digest", "due_at"]


def compare(links: Sequence[FollowedLink]) -> list[Event]:
    """Bring these locked links up to date, and return the unsaved events that this takes."""
    stored = presenting.stored_cards(links)
    known: dict[FollowedLink, PendingCard] = {}
    changes: dict[str, EventType] = {}
    for link in links:
        answer = stored[link.key]
        card = answer.card
        _schedule(link, answer, card)
        if card.status != Status.PENDING:
            known[link] = answer
            if change := _note_change(link, card):
                changes[link.key] = change
    match_keys.update(known)
    bulk_insert.insert(links, or_update=LINK_STATE)
    return list(_events({link.key: link.status for link in known}, changes))


def _schedule(link: FollowedLink, answer: PendingCard, card: CardData) -> None:
    """Keep the link due while its card is being fetched, and fetch a card that is missing."""
    entry = answer.watch.latest
    is_busy, is_pending = entry is not None and entry.is_busy, card.status == Status.PENDING
    link.due_at = timezone.now() + LOOK_AGAIN if is_busy or is_pending else None
    has_no_target = answer.adjust is not None and answer.link.key == link.link.key
    link.card_key = "" if has_no_target else answer.link.key
    if is_pending and not is_busy:  # It has been swept, or a takedown kept it from being fetched.
        options = cards.RequestOptions(priority=Priority.BACKGROUND)
        transaction.on_commit(lambda: cards.consult_table(answer.link, options), robust=True)


def _note_change(link: FollowedLink, card: CardData) -> EventType | None:
    """Record the card's state on the link. Returns what its announced refs must hear."""
    fields = msgspec.structs.asdict(card)
    shown = {name: value for name, value in fields.items() if name not in UNCOMPARED}
    card_digest, before = digest(msgspec.json.encode(shown).decode()), link.status
    if card_digest == link.card_digest:
        return None
    if card.reason == Failure.BUSY and before == Status.READY:
        return None  # Our queue was full, which says nothing about the page.
    link.status, link.card_digest = card.status, card_digest
    if card.status == Status.REMOVED:
        return EventType.CARD_REMOVED
    if before == Status.REMOVED:
        return EventType.CARD_RESTORED
    return EventType.CARD_CHANGED if before else None


def _events(statuses: dict[str, str], changes: dict[str, EventType]) -> Iterator[Event]:
    concerned = Ref.objects.filter(
        Q(link__in=statuses, is_announced=False) | Q(link__in=changes),
        expires_at__gt=timezone.now(),
    )
    columns = concerned.values_list("key", "account", "link", "name", "is_announced")
    names: defaultdict[tuple[int, str, EventType], list[str]] = defaultdict(list)
    new_refs = []
    for key, account, link, name, is_announced in columns:
        if is_announced:
            names[account, link, changes[link]].append(name)
        else:
            is_removed = statuses[link] == Status.REMOVED
            first = EventType.CARD_REMOVED if is_removed else EventType.CARD_READY
            names[account, link, first].append(name)
            new_refs.append(key)
    for keys in batched(new_refs):
        Ref.objects.filter(key__in=keys).update(is_announced=True)
    for (account, link, event_type), all_refs in names.items():
        for refs in batched(sorted(all_refs), REFS_PER_EVENT):
            yield Event(account_id=account, type=event_type, link_id=link, refs=refs)

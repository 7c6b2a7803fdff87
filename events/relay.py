"""The relay, which turns what has changed into events.

Every trusted process runs it on a thread, and they take turns by `OutboxLock`. The process that
made a change wakes its own. All work is also marked in the database, so any other can take over.
"""

import queue
import time

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from backends.process.wakeable import Wakeable
from events import card_events, match_keys, outbox
from events.models import Event, FollowedLink, OutboxLock, Recheck, ShortLinkChange
from moderation import change_feed

POLL_SECONDS = 2
REST_SECONDS = 0.1
BATCH = 500
RECHECK_BATCH = 50

_card_keys: queue.SimpleQueue[str] = queue.SimpleQueue()
_next_poll = 0.0


def look_at(card_key: str) -> None:
    """Have this process's relay compare the card at once, if it is followed."""
    _card_keys.put(card_key)
    thread.wake()


def look_at_everything() -> None:
    global _next_poll
    _next_poll = 0.0
    thread.wake()


def relay_events() -> None:
    global _next_poll
    if keys := {_card_keys.get() for _ in range(min(_card_keys.qsize(), BATCH))}:
        _compare(FollowedLink.objects.filter(card_key__in=keys))
    if not _card_keys.empty():
        thread.wake()
    if time.monotonic() >= _next_poll:
        _next_poll = time.monotonic() + POLL_SECONDS
        if relay_marked():
            look_at_everything()


def relay_marked() -> bool:
    """Do one batch of each kind of work that is marked in the database. False if there was none."""
    due = FollowedLink.objects.filter(due_at__lte=timezone.now()).order_by("due_at")
    return any([_relay_short_links(), search_for_affected(), _compare(due[:BATCH])])


def _compare(links: QuerySet[FollowedLink]) -> bool:
    if not links.exists():
        return False
    with transaction.atomic():
        OutboxLock.hold()
        change_feed.catch_up()  # Never compare by older takedowns than the previous relay did.
        outbox.append(card_events.compare(list(links.select_for_update())))
    return True


def search_for_affected() -> bool:
    """Make the links due that a batch of decisions affects. False if none was waiting."""
    if not Recheck.objects.exists():
        return False
    with transaction.atomic():
        OutboxLock.hold()
        rechecks = list(Recheck.objects.order_by("id")[:RECHECK_BATCH])
        change_feed.catch_up()
        for recheck in rechecks:
            match_keys.search(recheck)
        match_keys.make_removed_aliases_due()
    return True


def _relay_short_links() -> bool:
    if not ShortLinkChange.objects.exists():
        return False
    with transaction.atomic():
        OutboxLock.hold()
        oldest = ShortLinkChange.objects.order_by("id")
        rows = list(oldest.values("id", "account_id", "type", "at", "short_link_id")[:BATCH])
        ShortLinkChange.objects.filter(id__in=[row["id"] for row in rows]).delete()
        outbox.append([Event(**{**row, "id": None}) for row in rows])
    return True


thread = Wakeable(relay_events, seconds=POLL_SECONDS, rest_seconds=REST_SECONDS)

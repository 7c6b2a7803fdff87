"""Notes takedowns, overrides and changes to short links for the relay, in their transactions."""

from collections.abc import Collection, Iterable
from typing import Any

from django.db import transaction

from backends.db import bulk_insert
from events import match_keys, relay
from events.models import EventType, Recheck, ShortLinkChange
from moderation import targets as target_parsing
from moderation.models import Takedown
from moderation.targets import Target
from previews.models import Override

MOST_TARGETS = 1000  # For more, one pass over all match keys is cheaper than a search for each.


def recheck(targets: Iterable[Target]) -> None:
    """Have the relay look again at the followed cards that these targets cover."""
    bulk_insert.insert([match_keys.recheck_of(target) for target in targets])
    transaction.on_commit(relay.look_at_everything)


def note_takedowns(targets: Collection[Target] | None, **kwargs: Any) -> None:
    if targets is None or len(targets) > MOST_TARGETS:
        Recheck.objects.create()
        targets = []
    recheck(targets)


def note_takedown(instance: Takedown, **kwargs: Any) -> None:
    recheck([Target.of(instance)])


def note_deleted_takedown(instance: Takedown, **kwargs: Any) -> None:
    if instance.restored_at is None:
        note_takedown(instance)


def note_override(instance: Override, **kwargs: Any) -> None:
    recheck([target_parsing.of_link(instance.url)])


def note_short_links(event_type: EventType, links: Iterable[tuple[int, int]]) -> None:
    """Queue an event for each pair of an account's id and a short link's id."""
    bulk_insert.insert(
        [
            ShortLinkChange(account_id=account_id, type=event_type, short_link_id=link_id)
            for account_id, link_id in links
        ]
    )
    transaction.on_commit(relay.look_at_everything)

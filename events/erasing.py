"""Erasure for events: refs are told `card.erased`, and all that points to the link is deleted."""

from collections import defaultdict
from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils import timezone

from backends.batches import batched
from backends.process.task_base import drain
from events import match_keys, outbox, relay
from events.card_events import REFS_PER_EVENT
from events.models import Event, EventType, FollowedLink, MatchKey, OutboxLock, Ref
from fetcher.match_keys import match_keys_of
from moderation.targets import Target, matcher, mentioning


def erase(target: Target, card_keys: Collection[str], **kwargs: Any) -> None:
    """Runs before the cards are deleted, because the relay fetches a followed card that is gone."""
    for keys in batched(_links_of(target, card_keys)):
        with transaction.atomic():
            OutboxLock.hold()
            outbox.append(_erased_events(keys))
            for model in (Event, Ref, MatchKey):
                model.objects.filter(link__in=keys).delete()
            FollowedLink.objects.filter(key__in=keys).delete()


def finish(**kwargs: Any) -> None:
    """Work off the rechecks, which may name the target: deleting its overrides leaves some."""
    transaction.on_commit(lambda: drain(relay.search_for_affected))


def _links_of(target: Target, card_keys: Collection[str]) -> set[str]:
    covered = matcher([target])
    # A link has no match keys before its first event, and is due until then.
    new = FollowedLink.objects.filter(mentioning([target], "address"), due_at__isnull=False)
    keys = {link.key for link in new if covered.find(match_keys_of(link.address))}
    indexed = match_keys.candidates(match_keys.recheck_of(target)).values_list("link", "value")
    keys.update(key for key, value in indexed.iterator() if covered.find([value]))
    for batch in batched(card_keys):
        keys.update(FollowedLink.objects.filter(card_key__in=batch).values_list("key", flat=True))
    return keys


def _erased_events(link_keys: list[str]) -> list[Event]:
    refs = Ref.objects.filter(link__in=link_keys, expires_at__gt=timezone.now())
    names = defaultdict(set)
    for account_id, name in refs.values_list("account", "name"):
        names[account_id].add(name)
    return [
        Event(account_id=account_id, type=EventType.CARD_ERASED, refs=batch)
        for account_id, own in names.items()
        for batch in batched(sorted(own), REFS_PER_EVENT)
    ]

"""Deletes expired refs, old events with their deliveries, and links that neither points to."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from backends.batches import delete_some
from events.models import Event, FollowedLink, MatchKey, OutboxLock, Ref, SweepMark

BATCH = 1000


def sweep(batch: int = BATCH) -> int:
    """Delete one batch of each kind. Returns the number of rows deleted."""
    now = timezone.now()
    horizon = now - timedelta(days=settings.LINKCARD_EVENT_DAYS)
    count = delete_some(Ref.objects.filter(expires_at__lt=now), batch)
    with transaction.atomic():
        OutboxLock.hold()
        old = Event.objects.filter(at__lt=horizon).order_by("id")
        if events := list(old.values_list("id", "account")[:batch]):
            _delete_events(events)
            return count + len(events)
        unused = FollowedLink.objects.filter(expires_at__lt=horizon).select_for_update()
        keys = list(unused.values_list("key", flat=True)[:batch])
        MatchKey.objects.filter(link__in=keys).delete()
        FollowedLink.objects.filter(key__in=keys).delete()
    return count + len(keys)


def _delete_events(events: list[tuple[int, int]]) -> None:
    """Delete these pairs of an id and an account, and raise each account's sweep mark."""
    marks = SweepMark.objects.in_bulk({account_id for _, account_id in events})
    for event_id, account_id in events:
        mark = marks.setdefault(account_id, SweepMark(account_id=account_id, event_id=0))
        mark.event_id = max(mark.event_id, event_id)
    SweepMark.objects.bulk_create(
        marks.values(), update_conflicts=True, unique_fields=["account"], update_fields=["event_id"]
    )
    Event.objects.filter(id__in=[event_id for event_id, _ in events]).delete()

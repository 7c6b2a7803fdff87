"""Writing events. The feed and the webhooks both read what is written here."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction

from backends.db import bulk_insert
from events import feed
from events.models import Delivery, Event, Webhook
from events.webhooks import dispatch


def append(events: Sequence[Event]) -> None:
    """Save the events with their deliveries. The caller's transaction must hold `OutboxLock`."""
    if not events:
        return
    Event.objects.bulk_create(events, batch_size=1000)
    by_account = defaultdict(list)
    for event in events:
        by_account[event.account_id].append(event)
    webhooks = Webhook.objects.filter(account__in=by_account, disabled_at=None)
    deliveries = [
        Delivery(webhook_id=webhook_id, event_id=event.pk)
        for webhook_id, account_id, types in webhooks.values_list("pk", "account", "types")
        for event in by_account[account_id]
        if event.type in types
    ]
    bulk_insert.insert(deliveries)
    newest = {account_id: own[-1].pk for account_id, own in by_account.items()}
    transaction.on_commit(lambda: feed.wake(newest))
    if deliveries:
        transaction.on_commit(dispatch.thread.wake)

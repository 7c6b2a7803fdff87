"""Hands the deliveries that are due to isolated workers, signed and in batches.

A webhook has one batch under way at a time, so a slow or dead receiver holds one fetch thread.
Only a receiver that answers, and has a backlog, gets a few more.
"""

from datetime import timedelta

import msgspec
from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone
from kombu.exceptions import OperationalError

from backends import current, redis_clients
from backends.outages import Unavailable
from backends.process import broker_clock
from backends.process.wakeable import Wakeable
from backends.web.json_codecs import JSONRenderer
from events import presenting
from events.models import Delivery, Webhook
from events.webhooks import outcomes, signatures
from fetcher.jobs.dispatch import OPTIONS
from fetcher.webhooks import Batch, Message

BATCH = 25
MAX_BATCHES_AT_ONCE = 4
POLL_SECONDS = 2
REST_SECONDS = 0.05


def dispatch_deliveries() -> None:
    now = timezone.now()
    due = Delivery.objects.filter(webhook=OuterRef("pk"), due_at__lte=now)
    ready = Webhook.objects.filter(Exists(due), disabled_at=None).exclude(paused_until__gt=now)
    for webhook_id in ready.values_list("pk", flat=True):
        while leased := _lease(webhook_id):
            _send(*leased)


@transaction.atomic
def _lease(webhook_id: int) -> tuple[Webhook, list[Delivery]] | None:
    """Lease the webhook's next batch, if it may have one. If that is lost, it falls due again."""
    webhook, now = Webhook.lock(webhook_id), timezone.now()
    if webhook is None or not webhook.is_enabled:
        return None
    leases = webhook.deliveries.filter(leased_until__gt=now).values("leased_until")
    under_way = leases.distinct().count()
    is_healthy = webhook.delivered_at is not None and not webhook.failures
    if under_way >= (MAX_BATCHES_AT_ONCE if is_healthy else 1):
        return None
    due = webhook.deliveries.filter(
        Q(leased_until=None) | Q(leased_until__lte=now), due_at__lte=now
    )
    batch = list(due.select_related("event").order_by("due_at", "id")[:BATCH])
    if len(batch) < (BATCH if under_way else 1):
        return None
    until = now + timedelta(seconds=settings.LINKCARD_SLOT_SECONDS)
    Delivery.objects.filter(pk__in=[each.pk for each in batch]).update(leased_until=until)
    return webhook, batch


def _send(webhook: Webhook, deliveries: list[Delivery]) -> None:
    messages = []
    for event in presenting.present([delivery.event for delivery in deliveries]):
        body = JSONRenderer().render(event)
        headers = signatures.headers_for(webhook.secret, event["id"], body)
        messages.append(
            Message(headers | {"User-Agent": settings.LINKCARD_USER_AGENT}, body.decode())
        )
    # A third of the lease each: for starting the requests, for the last one, and for saving.
    seconds = settings.LINKCARD_SLOT_SECONDS / 3
    batch = Batch(webhook.url, messages, start_by=broker_clock.now() + seconds, timeout=seconds)
    ticket = outcomes.ticket_for(webhook, deliveries)
    try:
        current_app.send_task(
            "post_webhooks",
            (msgspec.json.encode(batch).decode(),),
            chain=[current_app.signature("save_deliveries", (ticket,), options=OPTIONS)],
            queue=current.celery_queue("fetch"),
            **OPTIONS,
        )
    except (OperationalError, *redis_clients.ERRORS) as error:
        raise Unavailable("The broker is down.") from error


thread = Wakeable(dispatch_deliveries, seconds=POLL_SECONDS, rest_seconds=REST_SECONDS)

"""Hands the deliveries that are due to isolated workers, signed and in batches.

A webhook has one batch under way at a time, so a slow or dead receiver holds one fetch thread.
Only a receiver that answers, and has a backlog, gets a few more.
"""

from datetime import timedelta

import msgspec
from celery import current_app
from django.conf import settings
from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q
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
MAX_BATCHES_EACH = 4
MAX_FAILING_BATCHES = 16  # Of all failing webhooks together, so that they leave threads free.
PLENTY_OF_BATCHES = 32  # While so many are under way, no webhook gets a second one.
POLL_SECONDS = 2
REST_SECONDS = 0.05


def dispatch_deliveries() -> None:
    now = timezone.now()
    due = Delivery.objects.filter(webhook=OuterRef("pk"), due_at__lte=now)
    ready = Webhook.objects.filter(Exists(due), disabled_at=None).exclude(paused_until__gt=now)
    in_turn = ready.order_by(F("paused_until").asc(nulls_first=True))
    for webhook_id in in_turn.values_list("pk", flat=True):
        while leased := _lease(webhook_id):
            _send(*leased)


@transaction.atomic
def _lease(webhook_id: int) -> tuple[Webhook, list[Delivery]] | None:
    """Lease the webhook's next batch, if it may have one. If that is lost, it falls due again."""
    webhook, now = Webhook.lock(webhook_id), timezone.now()
    if webhook is None or not webhook.is_enabled:
        return None
    if not (least := _least_batch_size(webhook)):
        return None
    due = webhook.deliveries.filter(
        Q(leased_until=None) | Q(leased_until__lte=now), due_at__lte=now
    )
    batch = list(due.select_related("event").order_by("due_at", "id")[:BATCH])
    if len(batch) < least:
        return None
    until = now + timedelta(seconds=settings.LINKCARD_SLOT_SECONDS)
    Delivery.objects.filter(pk__in=[each.pk for each in batch]).update(leased_until=until)
    return webhook, batch


def _least_batch_size(webhook: Webhook) -> int | None:
    """How many deliveries must be due for the webhook to get a batch. None if it may have none."""
    leased = Delivery.objects.filter(leased_until__gt=timezone.now())
    batches = list(leased.values_list("webhook", "webhook__failures", "leased_until").distinct())
    own = sum(webhook_id == webhook.pk for webhook_id, _, _ in batches)
    if webhook.failures:
        failing = sum(failures > 0 for _, failures, _ in batches)
        return 1 if not own and failing < MAX_FAILING_BATCHES else None
    if not own:
        return 1
    has_room = own < MAX_BATCHES_EACH and len(batches) < PLENTY_OF_BATCHES
    return BATCH if has_room and webhook.delivered_at else None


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

"""Saves what an isolated worker reports of a batch, and decides when to try again or give up."""

import logging
from collections import defaultdict
from datetime import timedelta
from http import HTTPStatus

import msgspec
from django.core import signing
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from prometheus_client import Counter

from events.models import Delivery, Webhook
from fetcher.webhooks import Outcome

logger = logging.getLogger(__name__)

ATTEMPTS = Counter("linkcard_webhook_attempts", "Requests to webhooks", ["outcome"])

PATIENCE = timedelta(days=1)
FIRST_PAUSE_SECONDS = 2
LONGEST_PAUSE_SECONDS = 3 * 3600
TOLERATED_FAILURES = 3  # In a row. After more, the whole webhook pauses.
LONGEST_WEBHOOK_PAUSE_SECONDS = 60
SALT = "webhook batch"


def ticket_for(webhook: Webhook, deliveries: list[Delivery]) -> str:
    """Names a batch. It is signed, so that a worker can only report on what it was given."""
    return signing.dumps([webhook.pk, [each.pk for each in deliveries]], salt=SALT)


def save(report: str, ticket: str) -> None:
    """Record the outcomes, which are in the batch's order, and free the deliveries not tried."""
    try:
        webhook_id, ids = signing.loads(ticket, salt=SALT)
        outcomes = msgspec.json.decode(report, type=list[Outcome])
    except (signing.BadSignature, msgspec.DecodeError, TypeError) as error:
        logger.warning("A worker's report was refused (%s).", type(error).__name__)
        return
    with transaction.atomic():
        if webhook := Webhook.lock(webhook_id):
            leased = webhook.deliveries.filter(pk__in=ids, leased_until__isnull=False)
            batch = leased.in_bulk()
            leased.update(leased_until=None)
            pairs = zip(ids, outcomes, strict=False)
            _record(webhook, [(batch[pk], outcome) for pk, outcome in pairs if pk in batch])


def pause_after(attempts: int) -> timedelta:
    """The time until a delivery's next attempt: 2 seconds, then three times as long each time."""
    seconds = FIRST_PAUSE_SECONDS * 3 ** min(attempts - 1, 20)
    return timedelta(seconds=min(seconds, LONGEST_PAUSE_SECONDS))


def _record(webhook: Webhook, attempts: list[tuple[Delivery, Outcome]]) -> None:
    now, delivered = timezone.now(), defaultdict(list)
    for delivery, outcome in attempts:
        ATTEMPTS.labels("delivered" if outcome.is_success else "failed").inc()
        if outcome.is_success:
            delivered[outcome.status].append(delivery.pk)
            webhook.delivered_at = now
            webhook.forget_failures()
        else:
            _fail_delivery(delivery, outcome)
            _fail_webhook(webhook, outcome)
    for status, ids in delivered.items():
        Delivery.objects.filter(pk__in=ids).update(
            state=Delivery.State.DELIVERED,
            due_at=None,
            attempts=F("attempts") + 1,
            attempted_at=now,
            http_status=status,
            error="",
        )
    webhook.save()


def _fail_delivery(delivery: Delivery, outcome: Outcome) -> None:
    now = timezone.now()
    delivery.attempts += 1
    delivery.attempted_at = now
    delivery.http_status, delivery.error = outcome.status, _in_words(outcome)
    if now - delivery.queued_at >= PATIENCE:
        delivery.state, delivery.due_at = Delivery.State.FAILED, None
    elif delivery.state == Delivery.State.PENDING:
        delivery.due_at = now + pause_after(delivery.attempts)
    # By a filter, because an erasure may have deleted the row.
    fields = ("attempts", "attempted_at", "http_status", "error", "state", "due_at")
    Delivery.objects.filter(pk=delivery.pk).update(**{f: getattr(delivery, f) for f in fields})


def _fail_webhook(webhook: Webhook, outcome: Outcome) -> None:
    now = timezone.now()
    webhook.failures += 1
    webhook.failing_since = webhook.failing_since or now
    webhook.last_error = _in_words(outcome)
    if not webhook.is_enabled:
        return
    if outcome.status == HTTPStatus.GONE:
        _switch_off(webhook, "The receiver answered 410 Gone.")
    elif now - webhook.failing_since >= PATIENCE:
        _switch_off(webhook, "Every attempt for a day has failed.")
    elif (excess := webhook.failures - TOLERATED_FAILURES) > 0:
        seconds = min(2 ** min(excess - 1, 20), LONGEST_WEBHOOK_PAUSE_SECONDS)
        webhook.paused_until = now + timedelta(seconds=seconds)


def _switch_off(webhook: Webhook, reason: str) -> None:
    webhook.switch_off(reason)
    logger.warning("%s was switched off. %s", webhook, reason)


def _in_words(outcome: Outcome) -> str:
    if outcome.failure:
        return f"{outcome.failure.label}.".replace("The site", "The receiver")
    is_redirect = 300 <= (outcome.status or 0) < 400
    remark = ", and redirects are not followed" if is_redirect else ""
    return f"The receiver answered {outcome.status}{remark}."

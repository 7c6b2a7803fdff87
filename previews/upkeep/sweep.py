"""Removing unused cards. A request refreshes an expired card, so an old card is unused."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from imaging import references
from previews.models import Card

BATCH = 1000


def unused() -> QuerySet[Card]:
    now = timezone.now()
    old = Card.objects.filter(checked_at__lt=now - timedelta(days=settings.LINKCARD_CARD_DAYS))
    return old.filter(leased_until=None).exclude(fresh_until__gt=now)


def sweep(batch: int = BATCH) -> int:
    """Delete one batch. Returns its size."""
    with transaction.atomic():
        oldest = unused().select_for_update(skip_locked=True).order_by("checked_at")
        keys = list(oldest.values_list("key", flat=True)[:batch])
        references.retire(keys)
        Card.objects.filter(key__in=keys).delete()
    return len(keys)

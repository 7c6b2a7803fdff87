"""Deletes idle links. They are marked first and deleted later, as a click may still be buffered."""

from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.expressions import Combinable
from django.utils import timezone

from shortlinks import links
from shortlinks.models import ShortLink, Total

BATCH = 1000
GRACE = timedelta(days=1)


def mark_idle(batch: int = BATCH) -> int:
    """Mark one batch of long-unused links as idle, unless clicked since. Returns its size."""
    if not settings.LINKCARD_LINK_IDLE_DAYS:
        return 0
    now = timezone.now()
    long_ago = now - timedelta(days=settings.LINKCARD_LINK_IDLE_DAYS)
    due = ShortLink.objects.live().filter(pinned=False, idle_since=None, active_at__lt=long_ago)
    # A link has no clicks before it starts, and visits to a fallback are not counted as clicks.
    due = due.exclude(starts_at__gte=long_ago).filter(fallback_url="")
    with transaction.atomic():
        size, chosen = _lock_batch(due, batch)
        _revive(chosen, clicked_after=long_ago)
        chosen.filter(active_at__lt=long_ago).update(idle_since=now)
    return size


def remove_idle(batch: int = BATCH) -> int:
    """Delete one batch of links marked a day ago, unless clicked since. Returns its size."""
    if not settings.LINKCARD_LINK_IDLE_DAYS:
        return 0
    due = ShortLink.objects.filter(pinned=False, idle_since__lt=timezone.now() - GRACE)
    with transaction.atomic():
        size, chosen = _lock_batch(due, batch)
        # A click from before the mark counts too, if it was stored only after it.
        _revive(chosen, clicked_after=F("idle_since") - timedelta(settings.LINKCARD_LINK_IDLE_DAYS))
        links.delete(chosen.exclude(idle_since=None))
    return size


def _lock_batch(due: QuerySet[ShortLink], batch: int) -> tuple[int, QuerySet[ShortLink]]:
    ids = list(due.select_for_update(skip_locked=True).values_list("pk", flat=True)[:batch])
    return len(ids), ShortLink.objects.filter(pk__in=ids)


def _revive(chosen: QuerySet[ShortLink], *, clicked_after: datetime | Combinable) -> None:
    last_click = Total.objects.filter(link=OuterRef("pk")).values("last_clicked_at")
    clicked = chosen.filter(total__last_clicked_at__gte=clicked_after)
    clicked.update(active_at=Subquery(last_click), idle_since=None)

"""Deletes expired sessions and old closed reports, restored takedowns and usage, in batches."""

from datetime import timedelta
from typing import Any

from django.conf import settings
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from backends.batches import delete_some
from moderation.models import DailyUsage, Report, Takedown

BATCH = 100  # Small, because each deleted takedown is announced to every process.


def sweep(batch: int = BATCH) -> int:
    """Delete one batch of each kind. Returns the number of rows deleted."""
    return sum(delete_some(rows, batch) for rows in _outdated())


def _outdated() -> list[QuerySet[Any]]:
    now = timezone.now()
    outdated: list[QuerySet[Any]] = [Session.objects.filter(expire_date__lt=now)]
    if days := settings.LINKCARD_REPORT_DAYS:
        closed = Report.objects.exclude(state=Report.State.OPEN)
        outdated.append(closed.filter(created_at__lt=now - timedelta(days=days)))
    if days := settings.LINKCARD_RESTORED_TAKEDOWN_DAYS:
        outdated.append(Takedown.objects.filter(restored_at__lt=now - timedelta(days=days)))
    if days := settings.LINKCARD_USAGE_DAYS:
        outdated.append(DailyUsage.objects.filter(day__lt=now.date() - timedelta(days=days)))
    return outdated

from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from moderation.models.takedowns import Takedown

# Until every process knows of a takedown, a CDN could fill itself again from one that does not.
SPREAD = timedelta(seconds=2)


def once_spread() -> datetime:
    return timezone.now() + SPREAD


class Purge(models.Model):
    """What a CDN has yet to be told to drop: the images of a takedown, or these paths."""

    takedown = models.ForeignKey(Takedown, null=True, on_delete=models.CASCADE)
    paths = models.JSONField(default=list)
    due_at = models.DateTimeField(default=once_spread, db_index=True)
    attempts = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Purge {self.pk}"

    @staticmethod
    def request(*, takedown: Takedown | None = None, paths: Sequence[str] = ()) -> None:
        """Call it in the transaction that makes the change, so that no purge is lost."""
        if (settings.LINKCARD_PURGE_HOOK or settings.LINKCARD_PURGE_URL) and (takedown or paths):
            Purge.objects.create(takedown=takedown, paths=list(paths))

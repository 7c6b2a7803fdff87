from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.db import models
from django.utils import timezone

from moderation.models.takedowns import Takedown

# Longest time for a takedown to reach every process. A CDN purged sooner could cache it again.
SPREAD = timedelta(seconds=2)


def once_spread() -> datetime:
    """The time by which a change made now has reached every process."""
    return timezone.now() + SPREAD


class Purge(models.Model):
    """A pending CDN purge, of the images of a takedown or of list entries, or of given paths."""

    takedown = models.ForeignKey(Takedown, null=True, on_delete=models.CASCADE)
    listed = models.BinaryField(null=True, help_text="The hashes of newly blocked list entries.")
    paths = models.JSONField(default=list)
    due_at = models.DateTimeField(default=once_spread, db_index=True)
    attempts = models.PositiveIntegerField(default=0)

    def __str__(self) -> str:
        return f"Purge {self.pk}"

    @staticmethod
    def is_wanted() -> bool:
        """Whether there is a CDN to purge."""
        return bool(settings.LINKCARD_PURGE_HOOK or settings.LINKCARD_PURGE_URL)

    @staticmethod
    def request(*, takedown: Takedown | None = None, paths: Sequence[str] = ()) -> None:
        """Queue a purge. Call it in the transaction that makes the change, so none is lost."""
        if Purge.is_wanted() and (takedown or paths):
            Purge.objects.create(takedown=takedown, paths=list(paths))

"""Row leases: a row is its own lock, and one conditional write decides who fetches it."""

import secrets
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.db.models import Q
from django.utils import timezone

from backends import current
from backends.cache import next_version
from backends.db import single_row

HEAL_BATCH = 2000


def new_token() -> str:
    return secrets.token_hex(12)


def new_lease(token: str = "") -> dict[str, Any]:
    """The field values of a lease that starts now."""
    return {"lease": token or new_token(), "leased_until": timezone.now() + _lease_duration()}


NO_LEASE: dict[str, Any] = {"lease": "", "leased_until": None}


class LeasedRow(models.Model):
    """A versioned row with a lease. The lease token is also its job's id in the domain queue."""

    key = models.CharField(primary_key=True, max_length=32)
    version = models.BigIntegerField(default=next_version)
    lease = models.CharField(max_length=24, blank=True)
    leased_until = models.DateTimeField(null=True, blank=True)

    class Meta:
        abstract = True
        indexes = [
            models.Index(
                fields=["leased_until"],
                condition=Q(leased_until__isnull=False),
                name="%(class)s_leased",
            )
        ]

    @classmethod
    def find(cls, key: str) -> Self | None:
        return single_row.select(cls, key)

    @classmethod
    def find_all(cls, keys: Sequence[str]) -> list[Self]:
        return single_row.select_all(cls, keys)

    @classmethod
    def leased_with(cls, key: str, token: str) -> Self | None:
        """The row, if `token` still holds its lease."""
        row = cls.find(key)
        return row if row and row.is_leased_with(token) else None

    def is_leased_with(self, token: str) -> bool:
        return bool(token) and self.lease == token

    def take_lease(self, token: str = "", **fields: Any) -> bool:
        """Take the lease. False if it is held or the race is lost. Do not use in a transaction."""
        if self.lease:
            return False
        fields |= new_lease(token)
        if not self._state.adding:
            return self.write(**fields)
        self._set(fields)
        if not single_row.insert(self, **self.as_stored(fields)):
            self._set(NO_LEASE)
        return bool(self.lease)

    def write(self, **fields: Any) -> bool:
        """Update the row with optimistic locking. False if it has changed since it was read."""
        fields["version"] = next_version(self.version)
        if not single_row.update(type(self), self.key, self.version, self.as_stored(fields)):
            return False
        self._set(fields)
        return True

    def as_stored(self, fields: dict[str, Any]) -> dict[str, Any]:
        """The column values that stand for these field values."""
        return fields

    def _set(self, fields: dict[str, Any]) -> None:
        for name, value in fields.items():
            setattr(self, name, value)

    @classmethod
    def lost(cls) -> Iterator[Self]:
        """Yield the rows whose lease has expired and whose job is in no queue.

        Also renews the leases of jobs that are still queued, well before they expire, so that a
        long backlog does not cost a job its lease. One that ends further ahead than a lease can
        last was taken by a wrong clock, and counts as expired.
        """
        now, duration = timezone.now(), _lease_duration()
        misdated = Q(leased_until__gt=now + duration * 2)
        expiring = cls._default_manager.filter(misdated | Q(leased_until__lt=now + duration / 2))
        keys = dict(expiring.order_by("leased_until").values_list("lease", "pk")[:HEAL_BATCH])
        queued = [keys.pop(lease) for lease in current.queues().held(list(keys))]
        if queued:
            expiring.filter(pk__in=queued).update(leased_until=now + duration)
        if keys:
            unqueued = expiring.filter(misdated | Q(leased_until__lt=now), pk__in=keys.values())
            yield from (row for row in unqueued if row.lease in keys)


def _lease_duration() -> timedelta:
    return timedelta(seconds=settings.LINKCARD_LEASE_SECONDS)

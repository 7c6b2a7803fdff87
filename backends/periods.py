"""The period that a report covers."""

from collections.abc import Collection
from datetime import date, timedelta
from typing import NamedTuple, Self

from django.utils import timezone

from backends.errors import InvalidInput

DEFAULT_DAYS = 30
MAX_DAYS = 3660
EPOCH = date(1970, 1, 1)


class Period(NamedTuple):
    """UTC days, both included."""

    first: date
    last: date

    @classmethod
    def of(
        cls, first: date | None = None, last: date | None = None, days: int = DEFAULT_DAYS
    ) -> Self:
        """Ends today unless told, and lasts `days` unless told. Raises `InvalidInput`."""
        last = last or max(timezone.now().date(), first or EPOCH)
        first = first or last - timedelta(days=min(days - 1, (last - date.min).days))
        if first > last:
            raise InvalidInput("The period ends before it starts.")
        return cls(first, last)

    def days(self, used: Collection[date]) -> list[date]:
        """Every day. Of a very long period, only those from the first used day to the last."""
        first, last = self
        if (last - first).days >= MAX_DAYS:
            first, last = min(used, default=last), max(used, default=last)
        return [first + timedelta(days=n) for n in range((last - first).days + 1)]

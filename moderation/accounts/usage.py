"""What each account uses in a day. It is counted in memory, which a thread flushes."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import date

from django.utils import timezone

from backends import shares
from backends.db import bulk_insert
from backends.periods import Period
from backends.process import background
from moderation.models import Account, DailyUsage

FLUSH_SECONDS = 5
MEASURES = ("requests", "fetches", "refusals", "links", "clicks")

# Rows are written in order, so that two processes cannot deadlock.
ADD = f"""
INSERT INTO moderation_dailyusage AS old (account_id, day, {", ".join(MEASURES)})
SELECT * FROM ({{rows}}) AS batch WHERE account_id IN (SELECT id FROM moderation_account)
ORDER BY 1, 2
ON CONFLICT (account_id, day) DO UPDATE SET
{", ".join(f"{name} = old.{name} + excluded.{name}" for name in MEASURES)}
"""

Counts = Mapping[tuple[int, date], Mapping[str, int]]  # By account id and day, then by measure.

# A fast path adds 1 for each request that it answers. Only the event loop writes here, and the
# totals only grow, so it needs no lock.
fast_requests: defaultdict[int, int] = defaultdict(int)

_fast_requests_taken: dict[int, int] = {}
_pending: defaultdict[tuple[int, date], Counter[str]] = defaultdict(Counter)
_lock = threading.Lock()


def count(measure: str, account_id: int, amount: int = 1) -> None:
    with _lock:
        _pending[account_id, timezone.now().date()][measure] += amount


def count_for_claimant(measure: str) -> None:
    """Count against the account on whose behalf this code runs, if there is one."""
    if account_id := shares.account_of(shares.claimant.get().owner):
        count(measure, account_id)


def flush() -> None:
    """Write what has been counted. If that fails, it waits for the next flush."""
    global _pending
    with _lock:
        for account_id, total in fast_requests.copy().items():
            if new := total - _fast_requests_taken.get(account_id, 0):
                _pending[account_id, timezone.now().date()]["requests"] += new
                _fast_requests_taken[account_id] = total
        taken, _pending = _pending, defaultdict(Counter)
    try:
        add(taken)
    except Exception:
        with _lock:
            for key, counts in taken.items():
                _pending[key].update(counts)
        raise


def add(counts: Counts) -> None:
    """Add to the table at once."""
    columns = {"account_id": "bigint", "day": "date"} | dict.fromkeys(MEASURES, "bigint")
    rows = ((*key, *(each.get(name, 0) for name in MEASURES)) for key, each in counts.items())
    bulk_insert.run(ADD, rows, **columns)


@contextmanager
def flushing() -> Iterator[None]:
    """Flush periodically in the background, and once more at exit."""
    with background.repeating(flush, seconds=FLUSH_SECONDS, and_at_exit=True):
        yield


def by_day(account: Account, period: Period) -> list[DailyUsage]:
    """The days on which the account used anything, oldest first."""
    return list(account.usage.filter(day__range=period).order_by("day"))


def totals(days: list[DailyUsage]) -> dict[str, int]:
    return {name: sum(getattr(day, name) for day in days) for name in MEASURES}

"""Counts hits on cards near expiry, for early refresh. In memory, so that a hit writes nothing."""

import time
from collections import Counter
from contextlib import AbstractContextManager

from backends import current
from backends.process import background
from previews.card_cache import CachedCard

REPORT_SECONDS = 2
WANTED_HITS = 3
MAX_KEYS = 10_000

_hits: Counter[str] = Counter()


def note(key: str, entry: CachedCard) -> None:
    if entry.nears_expiry(time.time()) and len(_hits) < MAX_KEYS:
        _hits[key] += 1  # A hit lost between threads does no harm.


def report() -> None:
    """Add this process's counts to the shared ones."""
    if counts := {key: _hits.pop(key, 0) for key in list(_hits)}:
        current.counters().add_demand(counts)


def reporting() -> AbstractContextManager[None]:
    return background.repeating(report, seconds=REPORT_SECONDS)


def pop_wanted(most: int) -> list[str]:
    """Take the keys of the cards that have enough hits for an early refresh."""
    return current.counters().pop_demand(at_least=WANTED_HITS, most=most)

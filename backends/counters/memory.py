"""In-process rate limits and hit counts."""

import threading
import time
from collections.abc import Mapping, Sequence

from cachetools import TLRUCache, TTLCache

from backends.counters import DEMAND_SECONDS, MAX_DEMAND_KEYS, Limit

MAX_LIMITS = 100_000

_Uses = dict[str, float]  # The expiry time of each use, oldest first.


class MemoryCounters:
    def __init__(self) -> None:
        self._uses: TLRUCache[str, _Uses] = TLRUCache(
            MAX_LIMITS, ttu=lambda name, uses, now: next(reversed(uses.values()))
        )
        self._demand: TTLCache[str, int] = TTLCache(MAX_DEMAND_KEYS, DEMAND_SECONDS)
        self._lock = threading.Lock()

    def take(self, limits: Sequence[Limit], use: str) -> float:
        now = time.monotonic()
        with self._lock:
            counted = [(limit, self._current_uses(limit, now)) for limit in limits]
            full = [uses for limit, uses in counted if len(uses) >= limit.times]
            if full:
                return max(next(iter(uses.values())) for uses in full) - now
            for limit, uses in counted:
                uses[use] = now + limit.seconds
                self._uses[limit.name] = uses
        return 0

    def give_back(self, limits: Sequence[Limit], use: str) -> None:
        with self._lock:
            for limit in limits:
                self._uses.get(limit.name, {}).pop(use, None)

    def add_demand(self, counts: Mapping[str, int]) -> None:
        with self._lock:
            for key, count in counts.items():
                self._demand[key] = self._demand.get(key, 0) + count

    def pop_demand(self, *, at_least: int, most: int) -> list[str]:
        with self._lock:
            counts = {key: count for key, count in self._demand.items() if count >= at_least}
            wanted = sorted(counts, key=counts.__getitem__, reverse=True)[:most]
            for key in wanted:
                self._demand.pop(key, None)
        return wanted

    def _current_uses(self, limit: Limit, now: float) -> _Uses:
        uses = self._uses.get(limit.name, {})
        while uses and uses[oldest := next(iter(uses))] <= now:
            del uses[oldest]
        return uses

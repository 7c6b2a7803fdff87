"""Which lane gets a pool's next thread, for the in-process queues."""

import heapq
from collections import Counter, defaultdict
from typing import Literal, NamedTuple

from backends.queues import DEFAULT_THREADS, RESERVE_ONE_IN, PoolUsage, Priority

Speed = Literal["quick", "new", "slow"]
Place = tuple[Priority, int]  # Of a job in its line: its priority, then its arrival.


class Lane(NamedTuple):
    account: str
    speed: Speed


class _ReadyDomains:
    """A set of domains, ordered by the place of their first job."""

    def __init__(self) -> None:
        self.places: dict[str, Place] = {}
        self._heap: list[tuple[Place, str]] = []  # It keeps outdated places, which `pop` skips.

    def add(self, domain: str, place: Place) -> None:
        if self.places.get(domain) != place:
            self.places[domain] = place
            heapq.heappush(self._heap, (place, domain))

    def pop(self) -> str:
        while True:
            place, domain = heapq.heappop(self._heap)
            if self.places.get(domain) == place:
                del self.places[domain]
                return domain


class ThreadPool:
    """Counts threads, and runs none. Not thread-safe."""

    def __init__(self) -> None:
        self.workers: dict[str, int] = {}
        self._held: Counter[Lane] = Counter()
        # The domains where only a thread is lacking. Among equals, the first lane goes next.
        self._ready: defaultdict[Lane, _ReadyDomains] = defaultdict(_ReadyDomains)

    def usage(self) -> PoolUsage:
        slow = sum(count for lane, count in self._held.items() if lane.speed == "slow")
        return PoolUsage(sum(self.workers.values()) or DEFAULT_THREADS, self._held.total(), slow)

    def has_thread(self, lane: Lane) -> bool:
        """Slow sites get half and nobody gets the reserve, except for a lane's first few."""
        threads, busy, slow = self.usage()
        free, reserve = threads - busy, threads // RESERVE_ONE_IN
        if free > reserve and not (lane.speed == "slow" and slow >= threads / 2):
            return True
        return free > 0 and self._held[lane] < max(1, reserve / 2)

    def count_thread(self, lane: Lane, change: int) -> None:
        self._held += Counter({lane: change})  # Unlike `+=` on the entry, this drops zeros.
        if lane in self._ready:
            self._ready[lane] = self._ready.pop(lane)

    def mark_ready(self, lane: Lane, domain: str, place: Place) -> None:
        self._ready[lane].add(domain, place)

    def pop_ready(self) -> tuple[Lane, str] | None:
        """Of the lanes that may have a thread, the one with the fewest, and its first domain."""
        by_threads = sorted(self._ready, key=self._held.__getitem__)
        lane = next(filter(self.has_thread, by_threads), None)
        if lane is None:
            return None
        domain = self._ready[lane].pop()
        if not self._ready[lane].places:
            del self._ready[lane]
        return lane, domain

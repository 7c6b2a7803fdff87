"""In-process domain queues. The Lua script is the same logic in Redis."""

import heapq
import itertools
import threading
import time
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from cachetools import TTLCache

from backends.queues import (
    BACKLOG_TO_ROOM,
    DEFAULT_MAX_BYTES,
    JOB_OVERHEAD_BYTES,
    SLOW_SECONDS,
    SPEED_MEMORY_SECONDS,
    Backlog,
    BacklogFull,
    Job,
    Priority,
    QueueFull,
    Usage,
)
from backends.queues.thread_pool import Lane, Place, Speed, ThreadPool

MAX_SPEEDS = 100_000


class _Party(NamedTuple):
    pool: str
    account: str


@dataclass
class _Domain:
    slots: int = 0
    running: int = 0
    paused_until: float = 0
    # Each line is a heap. The dictionary's order is that of their turns.
    lines: dict[_Party, list[tuple[Place, Job]]] = field(default_factory=dict)

    @property
    def is_paused(self) -> bool:
        return self.paused_until > time.monotonic()

    @property
    def has_slot(self) -> bool:
        return self.running < self.slots and not self.is_paused

    def turns(self) -> list[_Party]:
        """The lines' owners, next one first. Lines of background work come after all others."""
        lines = self.lines
        return sorted(lines, key=lambda party: lines[party][0][1].priority == Priority.BACKGROUND)

    def requeue_line(self, party: _Party) -> None:
        if line := self.lines.pop(party):
            self.lines[party] = line


class _Running(NamedTuple):
    domain: str
    pool: str
    lane: Lane
    since: float


class MemoryQueues:
    def __init__(
        self,
        slot_seconds: float,
        max_bytes: int = DEFAULT_MAX_BYTES,
        slow_seconds: float = SLOW_SECONDS,
    ) -> None:
        self._slot_seconds = slot_seconds
        self._max_bytes = max_bytes
        self._slow_seconds = slow_seconds
        self._domains: defaultdict[str, _Domain] = defaultdict(_Domain)
        self._pools: defaultdict[str, ThreadPool] = defaultdict(ThreadPool)
        self._speeds: TTLCache[str, Speed] = TTLCache(MAX_SPEEDS, SPEED_MEMORY_SECONDS)
        self._pushed_at: dict[str, float] = {}
        self._running: dict[str, _Running] = {}
        self._bytes: Counter[str] = Counter()  # Of each account's waiting jobs.
        self._arrivals = itertools.count()
        self._lock = threading.Lock()

    def push(self, domain: str, job: Job, *, slots: int, capacity: int) -> list[bytes]:
        with self._lock:
            if job.id in self._pushed_at:
                return []
            queue, party = self._domains[domain], _Party(job.pool, job.account)
            queue.slots = slots
            if job.priority != Priority.HEAD:
                self._admit(domain, party, capacity)
            self._pushed_at[job.id] = time.monotonic()
            self._bytes[job.account] += _size_of(job)
            line = queue.lines.setdefault(party, [])
            heapq.heappush(line, ((job.priority, next(self._arrivals)), job))
            if line[0][1] is job:
                queue.requeue_line(party)
            return self._fill_slots(domain)

    def release(self, domain: str, job_id: str) -> list[bytes]:
        with self._lock:
            running = self._running.get(job_id)
            if running is None or running.domain != domain:
                return []
            is_slow = time.monotonic() - running.since >= self._slow_seconds
            self._speeds[domain] = "slow" if is_slow else "quick"
            return self._finish(job_id)

    def release_all(self, jobs: Iterable[tuple[str, str]]) -> list[bytes]:
        return [payload for job in jobs for payload in self.release(*job)]

    def reap(self) -> list[bytes]:
        with self._lock:
            started, expired_at = [], time.monotonic() - self._slot_seconds
            for job_id, running in list(self._running.items()):
                if running.since <= expired_at:
                    started += self._finish(job_id)
            for pool in self._pools:
                started += self._fill_threads(pool)
            for domain in list(self._domains):
                started += self._fill_slots(domain)
            return started

    def pause(self, domain: str, seconds: float) -> None:
        with self._lock:
            queue = self._domains[domain]
            queue.paused_until = max(queue.paused_until, time.monotonic() + seconds)

    def held(self, job_ids: Collection[str]) -> set[str]:
        with self._lock:
            return self._pushed_at.keys() & job_ids

    def announce(self, pool: str, worker: str, threads: int) -> None:
        with self._lock:
            self._pools[pool].workers[worker] = threads

    def backlog(self) -> Backlog:
        with self._lock:
            now, running = time.monotonic(), len(self._running)
            oldest = next(iter(self._pushed_at.values()), now)
            return Backlog(len(self._pushed_at) - running, running, now - oldest)

    def usage(self) -> Usage:
        with self._lock:
            pools = {name: pool.usage() for name, pool in self._pools.items()}
            return Usage(self._bytes.total(), self._max_bytes, pools)

    def _admit(self, domain: str, party: _Party, capacity: int) -> None:
        queue, pool = self._domains[domain], self._pools[party.pool]
        can_start = (
            not queue.lines and queue.has_slot and pool.has_thread(self._lane(party, domain))
        )
        share = 0 if can_start else self._bytes[party.account]
        if share >= BACKLOG_TO_ROOM * (self._max_bytes - self._bytes.total()):
            raise BacklogFull(domain)
        if len(queue.lines.get(party, ())) >= capacity:
            raise QueueFull(domain)

    def _lane(self, party: _Party, domain: str) -> Lane:
        return Lane(party.account, self._speeds.get(domain, "new"))

    def _mark_ready(self, party: _Party, domain: str) -> None:
        if line := self._domains[domain].lines.get(party):
            self._pools[party.pool].mark_ready(self._lane(party, domain), domain, line[0][0])

    def _fill_slots(self, domain: str) -> list[bytes]:
        """Offer the free slots to the lines in turn. A line that gets no thread holds no slot."""
        queue, started = self._domains[domain], []
        for party in queue.turns():
            if queue.has_slot:
                self._mark_ready(party, domain)
                started += self._fill_threads(party.pool)
        if not (queue.lines or queue.running or queue.is_paused):
            del self._domains[domain]
        return started

    def _fill_threads(self, pool: str) -> list[bytes]:
        """Give out the free threads. A domain that has lost its slot is ready with the next."""
        started = []
        for lane, domain in iter(self._pools[pool].pop_ready, None):
            queue, party = self._domains.get(domain), _Party(pool, lane.account)
            if queue and party in queue.lines and queue.has_slot:
                if lane == self._lane(party, domain):
                    started.append(self._start(party, domain, lane))
                self._mark_ready(party, domain)
        return started

    def _start(self, party: _Party, domain: str, lane: Lane) -> bytes:
        queue = self._domains[domain]
        _, job = heapq.heappop(queue.lines[party])
        queue.requeue_line(party)
        queue.running += 1
        self._bytes -= Counter({job.account: _size_of(job)})
        self._pools[job.pool].count_thread(lane, 1)
        self._running[job.id] = _Running(domain, job.pool, lane, time.monotonic())
        return job.payload

    def _finish(self, job_id: str) -> list[bytes]:
        """Free a running job's slot and thread, and pass them on."""
        domain, pool, lane, _ = self._running.pop(job_id)
        del self._pushed_at[job_id]
        self._domains[domain].running -= 1
        self._pools[pool].count_thread(lane, -1)
        return self._fill_slots(domain) + self._fill_threads(pool)


def _size_of(job: Job) -> int:
    return len(job.payload) + JOB_OVERHEAD_BYTES

"""In-process domain queues."""

import heapq
import itertools
import threading
import time
from collections.abc import Collection
from dataclasses import dataclass, field

from backends.queues import Backlog, Job, QueueFull


@dataclass
class _Queue:
    slots: int = 0
    waiting: list[tuple[int, int, Job]] = field(default_factory=list)  # A heap.
    running: dict[str, float] = field(default_factory=dict)  # When each slot expires.
    paused_until: float = 0


class MemoryQueues:
    def __init__(self, slot_seconds: float) -> None:
        self._slot_seconds = slot_seconds
        self._queues: dict[str, _Queue] = {}
        self._pushed_at: dict[str, float] = {}
        self._arrivals = itertools.count()
        self._lock = threading.Lock()

    def push(self, domain: str, job: Job, *, slots: int, capacity: int) -> list[bytes]:
        with self._lock:
            if job.id in self._pushed_at:
                return []
            queue = self._queues.setdefault(domain, _Queue())
            if len(queue.waiting) >= capacity:
                raise QueueFull(domain)
            queue.slots = slots
            heapq.heappush(queue.waiting, (job.priority, next(self._arrivals), job))
            self._pushed_at[job.id] = time.monotonic()
            return self._fill_slots(domain)

    def release(self, domain: str, job_id: str) -> list[bytes]:
        with self._lock:
            queue = self._queues.get(domain)
            if queue is None or queue.running.pop(job_id, None) is None:
                return []
            del self._pushed_at[job_id]
            return self._fill_slots(domain)

    def reap(self) -> list[bytes]:
        with self._lock:
            return [
                payload for domain in list(self._queues) for payload in self._fill_slots(domain)
            ]

    def pause(self, domain: str, seconds: float) -> None:
        with self._lock:
            queue = self._queues.setdefault(domain, _Queue())
            queue.paused_until = max(queue.paused_until, time.monotonic() + seconds)

    def held(self, job_ids: Collection[str]) -> set[str]:
        with self._lock:
            return self._pushed_at.keys() & job_ids

    def backlog(self) -> Backlog:
        with self._lock:
            now = time.monotonic()
            running = sum(len(queue.running) for queue in self._queues.values())
            oldest = next(iter(self._pushed_at.values()), now)
            return Backlog(len(self._pushed_at) - running, running, now - oldest)

    def _fill_slots(self, domain: str) -> list[bytes]:
        queue, now = self._queues[domain], time.monotonic()
        for job_id in [job_id for job_id, expires in queue.running.items() if expires <= now]:
            del queue.running[job_id], self._pushed_at[job_id]
        if queue.paused_until > now:
            return []
        started = []
        while queue.waiting and len(queue.running) < queue.slots:
            *_, job = heapq.heappop(queue.waiting)
            queue.running[job.id] = now + self._slot_seconds
            started.append(job.payload)
        if not queue.running:
            del self._queues[domain]
        return started

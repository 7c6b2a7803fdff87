"""A thread pool that serves its callers in turn."""

import threading
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple, TypeVar

from backends.outages import Unavailable
from backends.shares import Claimant, Shared

T = TypeVar("T")


class _Job(NamedTuple):
    claimant: Claimant
    call: Callable[[], Any]
    result: Future[Any]


class FairPool:
    """A free thread goes to the owner who holds the fewest, and in turn among equals.

    `reserve` is the part of the threads that one owner cannot take. One route cannot take the
    last half of it either, however many owners call that route.
    """

    def __init__(self, name: str, *, size: int, max_waiting: int, reserve: float) -> None:
        self._executor = ThreadPoolExecutor(size, thread_name_prefix=name)
        self._threads = Shared(f"{name}_threads", size, reserve=reserve)
        self._places = Shared(f"{name}_queue", max_waiting)
        self._most_per_route = size * (1 - reserve / 2)
        self._per_route: Counter[str] = Counter()
        self._waiting: dict[Claimant, deque[_Job]] = {}  # In the order of their turns.
        self._lock = threading.Lock()

    def submit(self, claimant: Claimant, call: Callable[[], T]) -> Future[T]:
        """Queue a call. It never runs if its future is cancelled while it waits."""
        job = _Job(claimant, call, Future())
        with self._lock:
            if not self._places.take(claimant.owner):
                raise Unavailable("The service is overloaded.")
            self._waiting.setdefault(claimant, deque()).append(job)
            self._start_what_may()
        return job.result

    def _start_what_may(self) -> None:
        while job := self._next_job():
            self._executor.submit(self._work, job)

    def _work(self, job: _Job | None) -> None:
        while job:
            _run(job)
            with self._lock:
                self._threads.give_back(job.claimant.owner)
                self._per_route[job.claimant.route] -= 1
                job = self._next_job()
                self._start_what_may()

    def _next_job(self) -> _Job | None:
        """Take the job whose turn it is out of the queue, and give it a thread."""
        claimant = self._next_claimant()
        if claimant is None:
            return None
        jobs = self._waiting.pop(claimant)
        job = jobs.popleft()
        if jobs:
            self._waiting[claimant] = jobs
        self._places.give_back(claimant.owner)
        self._threads.take(claimant.owner)
        self._per_route[claimant.route] += 1
        return job

    def _next_claimant(self) -> Claimant | None:
        if self._threads.used == self._threads.bound:
            return None
        held, allowed = self._threads.held, []
        for each in self._waiting:
            has_room = self._per_route[each.route] < self._most_per_route
            if has_room and self._threads.allows(each.owner):
                if not held[each.owner]:
                    return each
                allowed.append(each)
        return min(allowed, key=lambda each: held[each.owner], default=None)


def _run(job: _Job) -> None:
    if job.result.set_running_or_notify_cancel():
        try:
            job.result.set_result(job.call())
        except BaseException as error:
            job.result.set_exception(error)

"""Shares a few children among many threads, so that no domain holds them all."""

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import SimpleQueue

from fetcher.sandbox.child import Child


@dataclass(eq=False)
class _Claim:
    domain: str
    granted: SimpleQueue[Child] = field(default_factory=SimpleQueue)


class Pool:
    """Lends children first come, first served, except that one domain never holds them all."""

    def __init__(self, size: int) -> None:
        self._children = [Child() for _ in range(max(size, 2))]
        self._idle = list(self._children)
        self._waiting: list[_Claim] = []
        self._held: Counter[str] = Counter()
        self._lock = threading.Lock()
        self._stopped = False

    @contextmanager
    def borrow(self, domain: str) -> Iterator[Child]:
        claim = _Claim(domain)
        with self._lock:
            self._waiting.append(claim)
            self._grant()
        child = claim.granted.get()
        try:
            yield child
        finally:
            self._give_back(child, domain)

    def start(self, modules: Sequence[str]) -> None:
        with self._lock:
            for child in self._children:
                child.modules = modules
            for child in self._idle:
                child.start()

    def stop(self) -> None:
        """Idle children end now, and busy ones with their job."""
        with self._lock:
            self._stopped = True
            for child in self._idle:
                child.stop()

    def disown(self) -> None:
        for child in self._children:
            child.disown()

    def _give_back(self, child: Child, domain: str) -> None:
        with self._lock:
            if self._stopped:
                child.stop()
            self._held -= Counter([domain])  # Unlike `-= 1` on the entry, this drops zeros.
            self._idle.append(child)
            self._grant()

    def _grant(self) -> None:
        share = len(self._children) - 1
        while self._idle:
            claim = next((each for each in self._waiting if self._held[each.domain] < share), None)
            if claim is None:
                return
            self._waiting.remove(claim)
            self._held[claim.domain] += 1
            claim.granted.put(self._idle.pop())  # Most recently used, so others need not start.

"""Shares a few children among many threads, so that no account, domain or picture holds all."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

import prometheus_client as metrics

from backends import shares
from fetcher.failures import Failure, FetchError
from fetcher.sandbox.child import Child

MAX_WAIT_SECONDS = 20  # With the download and the decoding, this fits in a slot's time.
# After a job, its account and its domain let others go first for this many times its duration.
# So small pictures overtake the sites that send large ones.
YIELD_FACTOR = 10
MAX_REMEMBERED = 10_000

WAIT_SECONDS = metrics.Histogram(
    "linkcard_decoder_wait_seconds", "Wait for a decoder", ["kind"], buckets=(0.01, 0.1, 1, 3, 10)
)
BUSY_SECONDS = metrics.Counter("linkcard_decoder_busy_seconds", "Time spent decoding", ["kind"])
REFUSALS = metrics.Counter("linkcard_decoder_refusals", "Jobs that got no decoder", ["kind"])

_Holder = tuple[str, str]  # What children are counted by, such as ("domain", "example.org").
_PIXELS: _Holder = ("kind", "pixels")


@dataclass(eq=False)
class _Claim:
    account: _Holder
    domain: _Holder
    kind: _Holder
    arrived_at: float = field(default_factory=time.monotonic)
    granted: SimpleQueue[Child] = field(default_factory=SimpleQueue)

    @property
    def holders(self) -> tuple[_Holder, ...]:
        return self.account, self.domain, self.kind


class Pool:
    """Lends children to accounts in turn. Neither pictures nor one domain get the last child."""

    def __init__(self, size: int) -> None:
        self._children = [Child() for _ in range(max(size, 2))]
        self._idle = list(self._children)
        self._waiting: list[_Claim] = []
        self._held: dict[_Holder, int] = {}
        self._yields_until: dict[_Holder, float] = {}
        self._lock = threading.Lock()
        self._stopped = False

    @contextmanager
    def borrow(self, domain: str, pixels: bool = False) -> Iterator[Child]:
        """Raises a `FetchError` with BUSY if no child comes free in time."""
        account, kind = shares.claimant.get().owner, "pixels" if pixels else "text"
        claim = _Claim(("account", account), ("domain", domain), ("kind", kind))
        child = self._wait_for_child(claim)
        if child is None:
            REFUSALS.labels(kind).inc()
            raise FetchError(Failure.BUSY, "Too many files are waiting to be decoded.")
        granted_at = time.monotonic()
        try:
            yield child
        finally:
            seconds = time.monotonic() - granted_at
            self._give_back(child, claim, seconds)
            WAIT_SECONDS.labels(kind).observe(granted_at - claim.arrived_at)
            BUSY_SECONDS.labels(kind).inc(seconds)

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

    def _wait_for_child(self, claim: _Claim) -> Child | None:
        with self._lock:
            self._waiting.append(claim)
            self._grant()
        try:
            return claim.granted.get(timeout=MAX_WAIT_SECONDS)
        except Empty:
            with self._lock:
                if claim not in self._waiting:  # It was granted at the last moment.
                    return claim.granted.get()
                self._waiting.remove(claim)
                return None

    def _give_back(self, child: Child, claim: _Claim, seconds: float) -> None:
        with self._lock:
            if self._stopped:
                child.stop()
            if len(self._yields_until) > MAX_REMEMBERED:
                self._yields_until.clear()
            until = time.monotonic() + seconds * YIELD_FACTOR
            self._yields_until |= {claim.account: until, claim.domain: until}
            self._count(claim, -1)
            self._idle.append(child)
            self._grant()

    def _grant(self) -> None:
        while self._idle and self._waiting:
            claim = min(filter(self._is_within_share, self._waiting), key=self._turn, default=None)
            if claim is None:
                return
            self._waiting.remove(claim)
            self._count(claim, 1)
            claim.granted.put(self._idle.pop())  # Most recently used, so others need not start.

    def _count(self, claim: _Claim, change: int) -> None:
        for holder in claim.holders:
            if count := self._held.pop(holder, 0) + change:
                self._held[holder] = count

    def _is_within_share(self, claim: _Claim) -> bool:
        share = len(self._children) - 1
        if claim.kind == _PIXELS and self._held.get(_PIXELS, 0) >= share:
            return False
        return self._held.get(claim.domain, 0) < share

    def _turn(self, claim: _Claim) -> tuple[int, float, bool, float]:
        """The account that holds the fewest children goes first, with its text before pixels."""
        return (
            self._held.get(claim.account, 0),
            self._yields_until.get(claim.account, 0),
            claim.kind == _PIXELS,
            max(claim.arrived_at, self._yields_until.get(claim.domain, 0)),
        )

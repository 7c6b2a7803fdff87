"""Bounds on what a web process's callers share, and whom work is counted against.

The claimant's owner also goes with a fetch into the domain queues and the decoders.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

import prometheus_client as prometheus

RESERVE = 1 / 4  # This last part of a resource is kept for owners who hold little,
LITTLE = 1 / 8  # which is at most this part of it.

USED = prometheus.Gauge("linkcard_web_used", "In use", ["resource"], multiprocess_mode="mostrecent")
BOUND = prometheus.Gauge("linkcard_web_bound", "The bound", ["resource"], multiprocess_mode="max")
REFUSALS = prometheus.Counter("linkcard_web_refusals", "Refusals at a bound", ["resource"])
DROPPED = prometheus.Counter("linkcard_web_dropped", "Work that was given up", ["reason"])


class Claimant(NamedTuple):
    """Whom the current work is counted against. Both are empty for the service's own work."""

    owner: str = ""  # An account, a signed-in user, or the anonymous callers of one route.
    route: str = ""


NOBODY = Claimant()
claimant: ContextVar[Claimant] = ContextVar("claimant", default=NOBODY)

_reported: dict[str, "Shared"] = {}


def owner_of_account(account_id: int) -> str:
    return f"account:{account_id}"


def account_of(owner: str) -> int | None:
    """The reverse of `owner_of_account`. None for any other owner."""
    kind, _, account_id = owner.partition(":")
    return int(account_id) if kind == "account" else None


@contextmanager
def on_behalf_of(who: Claimant) -> Iterator[None]:
    token = claimant.set(who)
    try:
        yield
    finally:
        claimant.reset(token)


class Shared:
    """A bounded resource. One owner may take all of it but the reserve. Not thread-safe.

    What is held cannot be taken back, so without a reserve a newcomer would have to wait.
    """

    def __init__(self, name: str, bound: int, *, reserve: float = RESERVE) -> None:
        self.bound = bound
        self.used = 0
        self.held: Counter[str] = Counter()
        self._unreserved = bound * (1 - reserve)
        self._refusals = REFUSALS.labels(name)
        _reported[name] = self

    def allows(self, owner: str, amount: int = 1) -> bool:
        if self.used + amount <= self._unreserved:
            return True
        return self.used + amount <= self.bound and self.held[owner] + amount <= self.bound * LITTLE

    def take(self, owner: str, amount: int = 1) -> bool:
        """Take the amount, or count a refusal and return False."""
        if not self.allows(owner, amount):
            self._refusals.inc()
            return False
        self.used += amount
        self.held[owner] += amount
        return True

    def give_back(self, owner: str, amount: int = 1) -> None:
        self.used -= amount
        self.held[owner] -= amount
        if not self.held[owner]:
            del self.held[owner]


def report() -> None:
    """Update the gauges. Doing it at each change would slow down requests."""
    for name, resource in list(_reported.items()):
        USED.labels(name).set(resource.used)
        BOUND.labels(name).set(resource.bound)

"""The heartbeat of a worker's or beat's loop, for health checks, metrics and `doctor`."""

import functools
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from django.conf import settings

from backends import redis_clients
from backends.outages import Breaker, Unavailable
from backends.process import background

MAX_SILENCE_SECONDS = 10
COMMANDS = {
    "fetch": "worker fetch",
    "store": "worker store",
    "beat": "beat",
    "headless": "worker fetch --queues headless",
}

_last: float | None = None  # None in a process that has no such loop.


MARK_SECONDS = 15
TIMEOUT_SECONDS = 2


class Heartbeats:
    """Heartbeats by name: a Celery queue or "beat". Both methods may raise `Unavailable`."""

    def __init__(self, url: str) -> None:
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._breaker = Breaker("broker", self._redis.ping, redis_clients.ERRORS)

    def mark(self, names: Collection[str]) -> None:
        """Record a heartbeat for each name."""
        with self._breaker.guard():
            for name in names:
                self._redis.set(f"presence:{name}", 1, ex=MARK_SECONDS)

    def among(self, names: Collection[str]) -> set[str]:
        """The names that have a current heartbeat."""
        with self._breaker.guard():
            return {name for name in names if self._redis.exists(f"presence:{name}")}


def note() -> None:
    """Record a heartbeat."""
    global _last
    _last = time.monotonic()


def is_steady() -> bool:
    """Whether the last heartbeat is recent."""
    return _last is None or time.monotonic() - _last < MAX_SILENCE_SECONDS


@contextmanager
def shown_as(names: Collection[str]) -> Iterator[None]:
    """Publish heartbeats under these names, so other processes see that the queues are served."""
    global _last
    _last = float("-inf")

    def publish() -> None:
        if is_steady():
            with suppress(Unavailable):
                _heartbeats().mark(names)

    with background.repeating(publish, seconds=2):
        yield


def of_others() -> dict[str, bool]:
    """Whether each kind of process that the full size needs is running."""
    needed = ["fetch", "store", "beat", *(["headless"] if settings.LINKCARD_HEADLESS else [])]
    present = _heartbeats().among(needed)
    return {name: name in present for name in needed}


def advice(alive: Mapping[str, bool]) -> str:
    """What to start, given the answer of `of_others`. Empty if all are running."""
    missing = [f"`linkcard {COMMANDS[name]}`" for name in alive if not alive[name]]
    return f"Not at work. Start {' and '.join(missing)}." if missing else ""


@functools.cache
def _heartbeats() -> Heartbeats:
    return Heartbeats(settings.CELERY_BROKER_URL)

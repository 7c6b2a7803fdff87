"""The heartbeat of a worker's or beat's loop, for health checks, metrics and `doctor`."""

import functools
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from django.conf import settings

from backends.outages import Unavailable
from backends.presence import Presence
from backends.process import background

MAX_SILENCE_SECONDS = 10
COMMANDS = {
    "fetch": "worker fetch",
    "store": "worker store",
    "beat": "beat",
    "headless": "worker fetch --queues headless",
}

_last: float | None = None  # None in a process that has no such loop.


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
def _heartbeats() -> Presence:
    return Presence(settings.CELERY_BROKER_URL)

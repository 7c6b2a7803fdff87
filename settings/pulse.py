"""Signs of life from the loop of a worker or of beat, for health checks, metrics and `doctor`."""

import functools
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress

from django.conf import settings

from backends import background
from backends.outages import Unavailable
from backends.presence import Presence

MAX_SILENCE_SECONDS = 10
COMMANDS = {
    "fetch": "worker fetch",
    "store": "worker store",
    "beat": "beat",
    "headless": "worker fetch --queues headless",
}

_last: float | None = None  # None in a process that has no such loop.


def note() -> None:
    global _last
    _last = time.monotonic()


def is_steady() -> bool:
    return _last is None or time.monotonic() - _last < MAX_SILENCE_SECONDS


@contextmanager
def shown_as(names: Collection[str]) -> Iterator[None]:
    """While the loop runs, tell the other processes that these queues are served."""
    global _last
    _last = float("-inf")

    def mark_presence() -> None:
        if is_steady():
            with suppress(Unavailable):
                _presence().mark(names)

    with background.repeating(mark_presence, seconds=2):
        yield


def of_others() -> dict[str, bool]:
    """Whether each kind of process that the full size needs is at work."""
    needed = ["fetch", "store", "beat", *(["headless"] if settings.LINKCARD_HEADLESS else [])]
    present = _presence().among(needed)
    return {name: name in present for name in needed}


def advice(alive: Mapping[str, bool]) -> str:
    """What to start, given the answer of `of_others`. Empty if all are at work."""
    missing = [f"`linkcard {COMMANDS[name]}`" for name in alive if not alive[name]]
    return f"Not at work. Start {' and '.join(missing)}." if missing else ""


@functools.cache
def _presence() -> Presence:
    return Presence(settings.CELERY_BROKER_URL)

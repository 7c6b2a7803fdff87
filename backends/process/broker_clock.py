"""The broker's clock, for times that one process writes and another compares."""

import functools
import math
import time
from contextlib import suppress

from django.conf import settings

from backends import redis_clients
from backends.outages import Breaker, Unavailable

TIMEOUT_SECONDS = 2
SYNC_SECONDS = 1


class BrokerClock:
    """Redis's time, read once a second and carried on by the monotonic clock."""

    def __init__(self, url: str) -> None:
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._breaker = Breaker("broker", self._redis.ping, redis_clients.ERRORS)
        self._offset = time.time() - time.monotonic()  # A guess, until the broker has answered.
        self._synced_at = -math.inf

    def now(self) -> float:
        if time.monotonic() - self._synced_at > SYNC_SECONDS:
            self._synced_at = time.monotonic()  # First, so that only one thread asks.
            with suppress(Unavailable), self._breaker.guard():
                seconds, microseconds = self._redis.time()
                self._offset = seconds + microseconds / 1e6 - time.monotonic()
        return time.monotonic() + self._offset


def now() -> float:
    """Seconds, alike in all processes that share a broker, whatever their own clocks say."""
    return time.monotonic() if settings.LINKCARD_EMBEDDED else _clock().now()


@functools.cache
def _clock() -> BrokerClock:
    return BrokerClock(settings.CELERY_BROKER_URL)

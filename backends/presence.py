"""Worker heartbeats: each worker refreshes a short-lived key on the broker."""

from collections.abc import Collection

from backends import redis_clients
from backends.outages import Breaker

MARK_SECONDS = 15
TIMEOUT_SECONDS = 2


class Presence:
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

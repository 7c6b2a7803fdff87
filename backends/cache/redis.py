"""The shared cache on Redis. While Redis is down or stalled, reads miss and writes are dropped."""

import asyncio
import math
import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import cast

from backends import redis_clients
from backends.batched_reads import BatchedReads
from backends.batches import batched
from backends.cache import TOMBSTONE_SECONDS, Put, next_version
from backends.cache.stalls import TICK_SECONDS, StallDetector
from backends.outages import Breaker, Unavailable

TIMEOUT_SECONDS = 0.5
VERSION_DIGITS = 16  # A stored value starts with its version, in hex so that it sorts as text.

PUT = """
for i, key in ipairs(KEYS) do
    local value = ARGV[2 * i - 1]
    local is_tombstone = #value == 16
    if is_tombstone or redis.call('GETRANGE', key, 0, 15) <= string.sub(value, 1, 16) then
        redis.call('SET', key, value, 'PX', ARGV[2 * i])
    end
end
"""


class RedisCache:
    def __init__(self, url: str) -> None:
        self._url = url
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._put = self._redis.register_script(PUT)
        self._breaker = Breaker("cache", self._recover, redis_clients.ERRORS)
        self._stalls = StallDetector(TIMEOUT_SECONDS)
        # Tombstones not written during an outage. Redis may come back with the stale values.
        self._to_forget: set[tuple[str, int]] = set()
        self._forget_lock = threading.Lock()
        self._loop: asyncio.AbstractEventLoop | None = None
        self._reads: BatchedReads[str, bytes]

    def get(self, key: str) -> bytes | None:
        if self._stalls.is_stalled:
            return None
        with suppress(Unavailable), self._breaker.guard():
            return _unwrap(cast("bytes | None", self._redis.get(key)))
        return None

    async def aget(self, key: str) -> bytes | None:
        """Like `get`, on an event loop. Concurrent calls share one MGET and its overhead."""
        if self._breaker.is_down or self._stalls.is_stalled:
            return None
        loop = asyncio.get_running_loop()
        if loop is not self._loop:  # An async connection works only on the loop that opened it.
            read = partial(self._read_many, redis_clients.Reader(self._url))
            # No limits: one MGET takes all waiting keys, so that a single timeout covers them.
            self._reads = BatchedReads(read, batch_size=None, max_waiting=None)
            self._loop = loop
        return _unwrap(await self._reads.get(key))

    def put(self, key: str, value: bytes, *, version: int, seconds: float) -> None:
        self.put_many([Put(key, value, version, seconds)])

    def put_many(self, puts: Iterable[Put]) -> None:
        if not self._stalls.is_stalled:
            with suppress(Unavailable), self._breaker.guard():
                self._write(puts)

    async def aput_many(self, puts: Iterable[Put]) -> None:
        """Like `put_many`, on an event loop. It waits no longer than a read would."""
        if not (self._breaker.is_down or self._stalls.is_stalled):
            write = asyncio.get_running_loop().run_in_executor(None, self.put_many, puts)
            await asyncio.wait([write], timeout=self._stalls.patience * TICK_SECONDS)

    def forget(self, keys: Iterable[str], *, below: int | None = None) -> None:
        version = next_version() if below is None else below
        self._to_forget.update([(key, version) for key in keys])
        with suppress(Unavailable), self._breaker.guard():
            self._write_tombstones()

    def is_up(self) -> bool:
        with suppress(Unavailable), self._breaker.guard():
            return bool(self._redis.ping())
        return False

    async def _read_many(
        self, reader: redis_clients.Reader, keys: list[str]
    ) -> dict[str, bytes | None]:
        with suppress(Unavailable), self._breaker.guard():
            async with self._stalls.watching(on_stall=self._reads.give_up):
                return dict(zip(keys, await reader.mget(keys), strict=True))
        return {}

    def _recover(self) -> None:
        self._redis.ping()
        self._write_tombstones()

    def _write(self, puts: Iterable[Put]) -> None:
        for some in batched(puts):
            arguments = [argument for put in some for argument in _arguments(*put[1:])]
            self._put([put.key for put in some], arguments)

    def _write_tombstones(self) -> None:
        with self._forget_lock:
            while unwritten := self._to_forget.copy():
                self._write(
                    Put(key, b"", version, TOMBSTONE_SECONDS) for key, version in sorted(unwritten)
                )
                self._to_forget -= unwritten


def _arguments(value: bytes, version: int, seconds: float) -> list[bytes | int]:
    return [b"%016x%b" % (version, value), max(1, math.ceil(seconds * 1000))]


def _unwrap(stored: bytes | None) -> bytes | None:
    """Strip the version. A tombstone has nothing after it, and reads as a miss."""
    return (stored[VERSION_DIGITS:] or None) if stored else None

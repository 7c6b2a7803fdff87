import asyncio
import math
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import cast

from backends import redis_clients
from backends.batches import batched
from backends.cache import TOMBSTONE_SECONDS, Put, next_version
from backends.outages import Breaker, Unavailable

TIMEOUT_SECONDS = 0.5
VERSION_DIGITS = 16  # A stored value starts with its version, as hex that compares like text.

PUT = """
for i, key in ipairs(KEYS) do
    local value = ARGV[2 * i - 1]
    if redis.call('GETRANGE', key, 0, 15) <= string.sub(value, 1, 16) then
        redis.call('SET', key, value, 'PX', ARGV[2 * i])
    end
end
"""

_Readers = dict[str, list[asyncio.Future[bytes | None]]]


class RedisCache:
    def __init__(self, url: str) -> None:
        self._url = url
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._put = self._redis.register_script(PUT)
        self._breaker = Breaker("cache", self._recover, redis_clients.ERRORS)
        # A cache that comes back with its data must first lose what changed meanwhile.
        self._to_forget: set[str] = set()
        self._forgetting = threading.Lock()
        self._reader: _BatchReader | None = None

    def get(self, key: str) -> bytes | None:
        with suppress(Unavailable), self._breaker.guard():
            return _unwrap(cast("bytes | None", self._redis.get(key)))
        return None

    async def aget(self, key: str) -> bytes | None:
        if self._breaker.is_down:
            return None
        loop = asyncio.get_running_loop()
        if self._reader is None or self._reader.loop is not loop:
            self._reader = _BatchReader(self._url, self._breaker, loop)
        return await self._reader.read(key)

    def put(self, key: str, value: bytes, *, version: int, seconds: float) -> None:
        self.put_many([Put(key, value, version, seconds)])

    def put_many(self, puts: Iterable[Put]) -> None:
        with suppress(Unavailable), self._breaker.guard():
            self._write(puts)

    def forget(self, keys: Iterable[str]) -> None:
        self._to_forget.update(keys)
        with suppress(Unavailable), self._breaker.guard():
            self._write_tombstones()

    def is_up(self) -> bool:
        with suppress(Unavailable), self._breaker.guard():
            return bool(self._redis.ping())
        return False

    def _recover(self) -> None:
        self._redis.ping()
        self._write_tombstones()

    def _write(self, puts: Iterable[Put]) -> None:
        for some in batched(puts):
            arguments = [argument for put in some for argument in _arguments(*put[1:])]
            self._put([put.key for put in some], arguments)

    def _write_tombstones(self) -> None:
        with self._forgetting:
            while keys := self._to_forget.copy():
                version = next_version()
                self._write(Put(key, b"", version, TOMBSTONE_SECONDS) for key in keys)
                self._to_forget -= keys


class _BatchReader:
    """Reads all keys that are wanted at one moment in one MGET, which shares the client's cost."""

    def __init__(self, url: str, breaker: Breaker, loop: asyncio.AbstractEventLoop) -> None:
        self.loop = loop
        self._redis = redis_clients.Reader(url)
        self._breaker = breaker
        self._readers: _Readers = {}
        self._task: asyncio.Task[None] | None = None

    def read(self, key: str) -> asyncio.Future[bytes | None]:
        reader = self.loop.create_future()
        self._readers.setdefault(key, []).append(reader)
        if self._task is None:
            self._task = self.loop.create_task(self._serve_readers())
        return reader

    async def _serve_readers(self) -> None:
        try:
            while self._readers:
                keys = list(self._readers)  # Who wants one of them meanwhile shares this read.
                for key, value in zip(keys, await self._values(keys), strict=True):
                    for reader in self._readers.pop(key):
                        if not reader.cancelled():
                            reader.set_result(_unwrap(value))
        finally:
            self._task = None

    async def _values(self, keys: list[str]) -> list[bytes | None]:
        with suppress(Unavailable), self._breaker.guard():
            async with asyncio.timeout(TIMEOUT_SECONDS):
                return cast("list[bytes | None]", await self._redis.mget(keys))
        return [None] * len(keys)


def _arguments(value: bytes, version: int, seconds: float) -> list[bytes | int]:
    return [b"%016x%b" % (version, value), max(1, math.ceil(seconds * 1000))]


def _unwrap(stored: bytes | None) -> bytes | None:
    return (stored[VERSION_DIGITS:] or None) if stored else None

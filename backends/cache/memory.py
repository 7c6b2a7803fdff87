"""The in-process cache, bounded by size."""

import threading
import time
from collections.abc import Iterable
from typing import NamedTuple

from cachetools import TLRUCache

from backends.cache import TOMBSTONE_SECONDS, Put, next_version

MAX_BYTES = 64 * 2**20
BYTES_PER_ITEM = 400  # Overhead of the key and the Python objects.


class _Item(NamedTuple):
    value: bytes
    version: int
    expires: float


class MemoryCache:
    def __init__(self) -> None:
        self._items: TLRUCache[str, _Item] = TLRUCache(
            MAX_BYTES,
            ttu=lambda key, item, now: item.expires,
            getsizeof=lambda item: len(item.value) + BYTES_PER_ITEM,
        )
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._lock:
            item = self._items.get(key)
        return (item.value or None) if item else None

    async def aget(self, key: str) -> bytes | None:
        return self.get(key)

    def put(self, key: str, value: bytes, *, version: int, seconds: float) -> None:
        with self._lock:
            existing = self._items.get(key)
            if existing is None or existing.version <= version:
                self._items[key] = _Item(value, version, time.monotonic() + seconds)

    def put_many(self, puts: Iterable[Put]) -> None:
        for key, value, version, seconds in puts:
            self.put(key, value, version=version, seconds=seconds)

    async def aput_many(self, puts: Iterable[Put]) -> None:
        self.put_many(puts)

    def forget(self, keys: Iterable[str], *, below: int | None = None) -> None:
        version = next_version() if below is None else below
        for key in keys:
            with self._lock:
                self._items[key] = _Item(b"", version, time.monotonic() + TOMBSTONE_SECONDS)

    def is_up(self) -> bool:
        return True

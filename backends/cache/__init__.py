"""A cache of bytes in which an older version never replaces a newer one."""

import time
from collections.abc import Iterable
from typing import NamedTuple, Protocol

# Long enough that whoever read the row before it changed has finished writing the cache.
TOMBSTONE_SECONDS = 5


class Put(NamedTuple):
    key: str
    value: bytes
    version: int
    seconds: float


class Cache(Protocol):
    """No method raises: a cache that is down is an empty one."""

    def get(self, key: str) -> bytes | None: ...

    async def aget(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes, *, version: int, seconds: float) -> None: ...

    def put_many(self, puts: Iterable[Put]) -> None: ...

    def forget(self, keys: Iterable[str]) -> None:
        """Drop the keys, and for a moment refuse versions from before now."""

    def is_up(self) -> bool: ...


def next_version(after: int = 0) -> int:
    """Versions follow the clock, so they keep rising when a row is deleted and made again."""
    return max(after + 1, time.time_ns() // 1000)

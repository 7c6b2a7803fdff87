"""A cache of bytes in which an older version never replaces a newer one."""

import time
from collections.abc import Iterable
from typing import NamedTuple, Protocol

# Long enough for a reader of the outdated row to have finished its cache write.
TOMBSTONE_SECONDS = 5
ABOVE_ALL_VERSIONS = 2**63


class Put(NamedTuple):
    """One cache write, for `put_many`."""

    key: str
    value: bytes
    version: int
    seconds: float


class Cache(Protocol):
    """No method raises: during an outage the cache behaves as if it were empty."""

    def get(self, key: str) -> bytes | None: ...

    async def aget(self, key: str) -> bytes | None: ...

    def put(self, key: str, value: bytes, *, version: int, seconds: float) -> None: ...

    def put_many(self, puts: Iterable[Put]) -> None: ...

    async def aput_many(self, puts: Iterable[Put]) -> None: ...

    def forget(self, keys: Iterable[str], *, below: int | None = None) -> None:
        """Drop the keys, whatever their versions, and for a moment reject versions `below`.

        By default that is `next_version()`, which is only as good as the clocks.
        """

    def is_up(self) -> bool: ...


def next_version(after: int = 0) -> int:
    """A version above `after`. It keeps up with the clock, to rise when a row is recreated too."""
    return max(after + 1, time.time_ns() // 1000)

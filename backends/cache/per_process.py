"""A small per-process cache in front of the shared cache."""

import time
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

MAX_ENTRIES = 256  # The hottest keys appear within the first few requests of each second.


class HotEntries(Generic[K, V]):
    """Cleared once a second, so a hit costs only a clock read and a dict lookup."""

    def __init__(self) -> None:
        self._entries: dict[K, V] = {}
        self._expires = 0.0

    def get(self, key: K) -> V | None:
        now = time.monotonic()
        if now >= self._expires:
            self._entries = {}
            self._expires = now + 1
        return self._entries.get(key)

    def put(self, key: K, value: V) -> None:
        if len(self._entries) < MAX_ENTRIES:
            self._entries[key] = value

    def drop(self, keys: Iterable[K]) -> None:
        for key in keys:
            self._entries.pop(key, None)

    def clear(self) -> None:
        self._entries = {}

"""What a process keeps for itself, in front of the shared cache."""

import time
from collections.abc import Hashable, Iterable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

MAX_ENTRIES = 256  # What is really hot comes within the first few requests of a second.


class HotEntries(Generic[K, V]):
    """Forgets everything once a second, so a hit costs one look at the clock and one at a dict."""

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

"""Combines concurrent reads of single keys into batches, on an event loop."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable, Mapping
from itertools import islice
from typing import Generic, TypeVar

from backends.outages import Unavailable

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")

BATCH = 500
MAX_WAITING = 20_000


class BatchedReads(Generic[K, V]):
    """Runs one `read` at a time, for the keys that were requested during the previous one.

    Callers of the same key share a read, and a busier process pays less per key. `batch_size`
    and `max_waiting` count distinct keys; None means no limit.
    """

    def __init__(
        self,
        read: Callable[[list[K]], Awaitable[Mapping[K, V | None]]],
        *,
        batch_size: int | None = BATCH,
        max_waiting: int | None = MAX_WAITING,
    ) -> None:
        self._read = read
        self._batch_size = batch_size
        self._max_waiting = max_waiting
        self._waiting: dict[K, list[asyncio.Future[V | None]]] = {}
        self._task: asyncio.Task[None] | None = None

    def get(self, key: K) -> asyncio.Future[V | None]:
        """The key's value, or None if `read` omits it. Raises `Unavailable` when overloaded."""
        if self._max_waiting is not None and len(self._waiting) >= self._max_waiting:
            raise Unavailable("The service is overloaded.")
        if self._task is None:
            self._task = asyncio.create_task(self._serve())
        future = self._task.get_loop().create_future()
        self._waiting.setdefault(key, []).append(future)
        return future

    def give_up(self) -> None:
        """Answer None to all who are waiting. A read that is under way goes on."""
        self._resolve(list(self._waiting), {})

    async def _serve(self) -> None:
        try:
            while self._waiting:
                # The keys stay in `_waiting` during the read, so later callers share it too.
                keys = list(islice(self._waiting, self._batch_size))
                try:
                    found = await self._read(keys)
                except Exception as error:
                    self._fail(keys, error)
                else:
                    self._resolve(keys, found)
        finally:
            self._task = None

    def _resolve(self, keys: list[K], found: Mapping[K, V | None]) -> None:
        for key in keys:
            for future in self._waiting.pop(key, ()):
                if not future.cancelled():
                    future.set_result(found.get(key))

    def _fail(self, keys: list[K], error: Exception) -> None:
        for key in keys:
            for future in self._waiting.pop(key, ()):
                if not future.cancelled():
                    future.set_exception(error)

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
    """One read at a time, for all the keys that were asked for during the one before.

    So a key is read once however many ask for it, and a busier process pays less for each.
    """

    def __init__(self, read: Callable[[list[K]], Awaitable[Mapping[K, V | None]]]) -> None:
        self._read = read
        self._waiting: dict[K, list[asyncio.Future[V | None]]] = {}
        self._task: asyncio.Task[None] | None = None

    def get(self, key: K) -> asyncio.Future[V | None]:
        if len(self._waiting) >= MAX_WAITING:
            raise Unavailable("The service is overloaded.")
        loop = asyncio.get_running_loop()
        reader = loop.create_future()
        self._waiting.setdefault(key, []).append(reader)
        self._task = self._task or loop.create_task(self._serve())
        return reader

    async def _serve(self) -> None:
        try:
            while keys := list(islice(self._waiting, BATCH)):
                await self._serve_batch(keys)
        finally:
            self._task = None

    async def _serve_batch(self, keys: list[K]) -> None:
        try:
            found = await self._read(keys)
        except Exception as error:
            for key in keys:
                for reader in self._readers_of(key):
                    reader.set_exception(error)
        else:
            for key in keys:
                for reader in self._readers_of(key):
                    reader.set_result(found.get(key))

    def _readers_of(self, key: K) -> list[asyncio.Future[V | None]]:
        return [reader for reader in self._waiting.pop(key) if not reader.cancelled()]

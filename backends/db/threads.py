"""Runs blocking calls off the event loop, with a bounded number of threads and connections."""

import asyncio
import contextvars
import functools
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

from backends import shares
from backends.db import database, silence
from backends.db.fair_pool import FairPool
from backends.outages import Unavailable

T = TypeVar("T")

CHECK_SECONDS = 1


class Threads:
    """A thread pool that raises `Unavailable` when overloaded or when the database hangs.

    Calls count against the current claimant. Those that may take long need a `reserve`.
    """

    def __init__(
        self, name: str, *, size: int, max_waiting: int = 8000, reserve: float = 0
    ) -> None:
        self._pool = FairPool(name, size=size, max_waiting=max_waiting, reserve=reserve)

    async def run(self, function: Callable[..., T], *arguments: Any) -> T:
        call = functools.partial(contextvars.copy_context().run, function, *arguments)
        work = asyncio.wrap_future(self._pool.submit(shares.claimant.get(), call))
        try:
            while not work.done():
                await asyncio.wait([work], timeout=CHECK_SECONDS)
                if not work.done() and silence.is_silent():
                    raise Unavailable("The database is down.")
            return work.result()
        finally:
            work.cancel()


_query_threads = Threads("query", size=8)


async def query(function: Callable[..., T], *arguments: Any) -> T:
    """Run a short function that needs the database."""
    if silence.is_silent():
        raise Unavailable("The database is down.")
    return await _query_threads.run(database.unit_of_work()(function), *arguments)


class SharedQueries(Generic[T]):
    """Coalesces queries: concurrent callers with the same key share one query and its result."""

    def __init__(self) -> None:
        self._running: dict[Hashable, asyncio.Future[T]] = {}

    async def run(self, key: Hashable, function: Callable[..., T], *arguments: Any) -> T:
        if key not in self._running:
            self._running[key] = asyncio.ensure_future(query(function, *arguments))
            self._running[key].add_done_callback(lambda _: self._running.pop(key))
        return await asyncio.shield(self._running[key])

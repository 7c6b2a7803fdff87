"""Notices that the cache has stopped answering, long before a timeout could safely say so."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from prometheus_client import Counter

from backends.db import silence

TICK_SECONDS = 0.01
USUAL_PATIENCE = 6  # In ticks.
SLOW_FOR_SECONDS = 10  # How long a slow answer raises the patience.

STALLS = Counter("linkcard_cache_stalls", "Reads of the cache that requests stopped waiting for")


class StallDetector:
    """Watches one read at a time. A stall is no outage: it ends as soon as the read does.

    Two things keep a busy machine from sending its requests to the database. Time is counted in
    ticks of the event loop, so a pause of this process is one tick, however long. And after a slow
    answer, the next reads get twice as long as that one took.
    """

    def __init__(self, timeout_seconds: float) -> None:
        self.is_stalled = False
        self._timeout = round(timeout_seconds / TICK_SECONDS)
        self._raised_patience, self._raised_until = 0, 0.0
        self._watched: tuple[asyncio.Timeout, Callable[[], None]] | None = None
        self._ticks = 0  # Of the watched read.
        self._ticking_on: asyncio.AbstractEventLoop | None = None

    @property
    def patience(self) -> int:
        return self._raised_patience if time.monotonic() < self._raised_until else USUAL_PATIENCE

    @asynccontextmanager
    async def watching(self, on_stall: Callable[[], None]) -> AsyncIterator[None]:
        """Call `on_stall` if the block outlasts the patience. Raises `TimeoutError` later."""
        loop, self._ticks = asyncio.get_running_loop(), 0
        if self._ticking_on is not loop:  # Reads share a timer: most are far shorter than a tick.
            self._ticking_on = loop
            loop.call_later(TICK_SECONDS, self._tick, loop)
        try:
            async with asyncio.timeout(None) as timeout:
                self._watched = timeout, on_stall
                yield
        finally:
            self._watched, self.is_stalled = None, False
        if self._ticks and 2 * self._ticks >= self.patience:
            self._raised_patience = 2 * self._ticks
            self._raised_until = time.monotonic() + SLOW_FOR_SECONDS

    def _tick(self, loop: asyncio.AbstractEventLoop) -> None:
        if self._watched is None:
            self._ticking_on = None
            return
        timeout, on_stall = self._watched
        self._ticks += 1
        loop.call_later(TICK_SECONDS, self._tick, loop)
        if self._ticks == self._timeout:
            timeout.reschedule(loop.time())
        # Without the database, a late answer is better than none.
        elif self._ticks >= self.patience and not (self.is_stalled or silence.is_silent()):
            self.is_stalled = True
            STALLS.inc()
            on_stall()

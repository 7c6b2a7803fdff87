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

    @property
    def patience(self) -> int:
        return self._raised_patience if time.monotonic() < self._raised_until else USUAL_PATIENCE

    @asynccontextmanager
    async def watching(self, on_stall: Callable[[], None]) -> AsyncIterator[None]:
        """Call `on_stall` if the block outlasts the patience. Raises `TimeoutError` later."""
        loop, ticks = asyncio.get_running_loop(), 0
        timer: asyncio.TimerHandle

        def tick() -> None:
            nonlocal ticks, timer
            ticks += 1
            timer = loop.call_later(TICK_SECONDS, tick)
            if ticks == self._timeout:
                timeout.reschedule(loop.time())
            # Without the database, a late answer is better than none.
            elif ticks >= self.patience and not (self.is_stalled or silence.is_silent()):
                self.is_stalled = True
                STALLS.inc()
                on_stall()

        timer = loop.call_later(TICK_SECONDS, tick)
        try:
            async with asyncio.timeout(None) as timeout:
                yield
        finally:
            timer.cancel()
            self.is_stalled = False
        if ticks and 2 * ticks >= self.patience:
            self._raised_patience = 2 * ticks
            self._raised_until = time.monotonic() + SLOW_FOR_SECONDS

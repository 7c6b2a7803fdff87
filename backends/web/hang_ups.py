"""Stops the work on a request whose client has gone."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from backends.shares import DROPPED
from backends.web.bodies import Receive

WATCH_AFTER_SECONDS = 0.05  # Most requests end sooner, and so never pay for being watched.

_ABANDONED = DROPPED.labels("abandoned")


class Abandoned(Exception):
    """The client closed its connection before it was answered."""


@asynccontextmanager
async def noticed(receive: Receive) -> AsyncIterator[None]:
    """Cancel the block and raise `Abandoned` if the client hangs up. Read the body first."""
    loop, watchers = asyncio.get_running_loop(), []
    cancellation = asyncio.timeout(None)

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        cancellation.reschedule(loop.time())

    timer = loop.call_later(WATCH_AFTER_SECONDS, lambda: watchers.append(loop.create_task(watch())))
    try:
        async with cancellation:
            yield
    except TimeoutError:
        if not cancellation.expired():
            raise
        _ABANDONED.inc()
        raise Abandoned from None
    finally:
        timer.cancel()
        for watcher in watchers:
            watcher.cancel()

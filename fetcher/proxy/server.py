"""Accepts the proxy's connections, and drains them when it is told to stop."""

import asyncio
import resource
import signal
from collections.abc import Callable
from contextlib import suppress

from prometheus_client import Gauge

from fetcher.egress.ip_policy import IPPolicy
from fetcher.proxy.session import Limits, Session

OPEN = Gauge("linkcard_proxy_open_connections", "Connections that the proxy holds")
MOST = Gauge("linkcard_proxy_max_connections", "Connections that the proxy may hold")


class Proxy:
    def __init__(self, policy: IPPolicy, limits: Limits) -> None:
        self._policy, self._limits = policy, limits
        self._sessions: set[asyncio.Task[None]] = set()

    async def serve(
        self, host: str, port: int, stop: asyncio.Event, ready: Callable[[int], object]
    ) -> None:
        """Serve until `stop` is set. `ready` is given the port, once it is open."""
        server = await asyncio.start_server(self._accept, host, port, backlog=1024)
        OPEN.set_function(lambda: len(self._sessions))
        MOST.set(self._limits.connections)
        ready(server.sockets[0].getsockname()[1])
        await stop.wait()
        server.close()
        if self._sessions:
            await asyncio.wait(self._sessions, timeout=self._limits.drain_seconds)
        for session in self._sessions:
            session.cancel()
        await asyncio.gather(*self._sessions, return_exceptions=True)

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        if len(self._sessions) >= 2 * self._limits.connections:  # Even refusals hold a socket.
            writer.transport.abort()
            return
        busy = len(self._sessions) >= self._limits.connections
        session = Session(reader, writer, self._policy, self._limits)
        task = asyncio.create_task(session.run(busy=busy))
        self._sessions.add(task)
        task.add_done_callback(self._sessions.discard)


async def serve_until_signal(
    proxy: Proxy, host: str, port: int, ready: Callable[[int], object]
) -> None:
    with suppress(ValueError, OSError):  # The usual 1,024 open files allow only ~500 connections.
        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    stop = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    await proxy.serve(host, port, stop, ready)

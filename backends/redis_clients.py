"""Redis clients that fail fast: redis-py's own defaults wait and retry for many seconds."""

import os
from contextlib import suppress
from typing import Any

import redis
import redis.asyncio
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import NoBackoff
from redis.exceptions import ClusterCrossSlotError, ClusterDownError
from redis.retry import Retry

ERRORS = (redis.RedisError, OSError)
NO_CLUSTER = "names a Redis Cluster, which Linkcard cannot use. Run Redis with cluster mode off."


class _Client(redis.Redis):
    """Reuses connections directly, because the pool's bookkeeping costs more than a command."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._kept: list[Any] = []

    def execute_command(self, *args: Any, **options: Any) -> Any:
        connection = self._kept_connection() or self.connection_pool.get_connection()
        try:
            connection.send_command(*args)
            reply = self.parse_response(connection, args[0], **options)  # type: ignore[no-untyped-call]
        except BaseException:
            connection.disconnect()  # Otherwise the next command could read this one's reply.
            self.connection_pool.release(connection)
            raise
        self._kept.append(connection)
        return reply

    def _kept_connection(self) -> Any:
        """An idle connection, or None. A closed or fork-inherited one goes back to the pool."""
        try:
            connection = self._kept.pop()
        except IndexError:
            return None
        with suppress(*ERRORS):
            if connection.pid == os.getpid() and not connection.can_read():
                return connection
        self.connection_pool.release(connection)
        return None


class Reader:
    """A single async connection, for one task at a time. The caller sets the timeout."""

    def __init__(self, url: str) -> None:
        pool: Any = redis.asyncio.ConnectionPool.from_url(
            url, socket_timeout=None, retry=AsyncRetry(NoBackoff(), 0), protocol=2
        )
        self._connection = pool.make_connection()

    async def mget(self, keys: list[str]) -> Any:
        if self._connection.is_connected:
            with suppress(redis.ConnectionError):  # The server may have closed it meanwhile.
                return await self._mget(keys)
        return await self._mget(keys)

    async def _mget(self, keys: list[str]) -> Any:
        """After an error or a cancellation, the connection closes and reopens on next use."""
        await self._connection.send_command("MGET", *keys)
        return await self._connection.read_response()


def connect(url: str, timeout: float) -> redis.Redis:
    return _Client.from_url(
        url,
        socket_timeout=timeout,
        socket_connect_timeout=timeout,
        retry=Retry(NoBackoff(), 0),
        max_connections=1000,
        protocol=2,
    )


def is_cluster(url: str) -> bool:
    """Whether the server is a Redis Cluster. False if it does not answer.

    Avoids INFO, which fetch workers may not run.
    """
    try:
        with connect(url, 2) as client:
            client.mget("probe:a", "probe:b")  # In a cluster these keys are in different slots.
    except (ClusterCrossSlotError, ClusterDownError):
        return True
    except ERRORS as error:
        return "not allowed in cluster mode" in str(error)  # The URL selects a database.
    return False

"""Redis clients that fail fast: redis-py's own defaults wait and retry for many seconds."""

import redis
import redis.asyncio
from redis.asyncio.retry import Retry as AsyncRetry
from redis.backoff import NoBackoff
from redis.retry import Retry

ERRORS = (redis.RedisError, OSError)


def connect(url: str, timeout: float) -> redis.Redis:
    return redis.Redis.from_url(
        url,
        socket_timeout=timeout,
        socket_connect_timeout=timeout,
        retry=Retry(NoBackoff(), 0),
        max_connections=1000,
        protocol=2,
    )


def connect_async(url: str) -> redis.asyncio.Redis:
    """The caller sets the timeout, once around a whole exchange."""
    client: redis.asyncio.Redis = redis.asyncio.Redis.from_url(
        url, socket_timeout=None, retry=AsyncRetry(NoBackoff(), 0), protocol=2
    )
    return client

import asyncio
import gc
import time

import pytest

from backends.cache import Put, next_version, stalls
from backends.cache.memory import MemoryCache
from backends.cache.redis import RedisCache
from backends.db import silence
from backends.outages import OUTAGES
from tests.support.processes import Redis
from tests.support.sites import eventually


@pytest.fixture(params=["memory", "redis"])
def cache(request):
    if request.param == "memory":
        return MemoryCache()
    server = request.getfixturevalue("redis_server")
    server.client().flushall()
    return RedisCache(server.url)


def test_an_older_version_never_replaces_a_newer_one(cache):
    cache.put("k", b"second", version=16, seconds=60)
    cache.put("k", b"first", version=15, seconds=60)
    assert cache.get("k") == b"second"
    cache.put("k", b"third", version=256, seconds=60)
    assert cache.get("k") == b"third"


def test_values_expire(cache):
    cache.put("k", b"v", version=1, seconds=0.05)
    time.sleep(0.1)
    assert cache.get("k") is None


def test_what_was_read_before_a_change_cannot_be_cached_after_it(cache):
    before = next_version()
    cache.forget(["k"])
    cache.put("k", b"stale", version=before, seconds=60)
    assert cache.get("k") is None
    cache.put("k", b"new", version=next_version(), seconds=60)
    assert cache.get("k") == b"new"


def test_concurrent_readers_each_get_their_own_value(cache):
    for key in "ab":
        cache.put(key, key.encode(), version=1, seconds=60)

    async def read():
        return await asyncio.gather(*map(cache.aget, "abxa"))

    assert asyncio.run(read()) == [b"a", b"b", None, b"a"]


def test_a_cache_that_froze_comes_back_without_what_changed_meanwhile():
    with Redis() as server:
        cache = RedisCache(server.url)
        for key in ("changed", "same"):
            cache.put(key, b"old", version=1, seconds=60)
        server.freeze()
        assert asyncio.run(cache.aget("same")) is None
        cache.forget(["changed"])
        assert not cache.is_up()
        server.thaw()
        assert eventually(lambda: cache.get("same"))
        assert cache.get("changed") is None


@pytest.fixture
def own_redis(monkeypatch):
    """A Redis to freeze and a cache on it, which never times out and holds "k"."""
    monkeypatch.setattr("backends.cache.redis.TIMEOUT_SECONDS", 60)
    monkeypatch.setattr(silence, "is_silent", lambda: False)
    with Redis() as server:
        cache = RedisCache(server.url)
        cache.put("k", b"v", version=1, seconds=60)
        yield server, cache
        server.thaw()


async def read_until_found(cache):
    async with asyncio.timeout(30):
        while not await cache.aget("k"):
            await asyncio.sleep(0.01)


async def read_across_a_freeze(server, cache, ticks):
    """Thaws after this many of the detector's ticks, however slow the machine is."""
    server.freeze()
    read = asyncio.ensure_future(cache.aget("k"))
    for _ in range(ticks):
        await asyncio.sleep(stalls.TICK_SECONDS)
    server.thaw()
    return await read


def test_nobody_waits_out_a_stall_and_it_is_no_outage(own_redis):
    server, cache = own_redis
    outages = OUTAGES.labels("cache").collect()[0].samples

    async def use():
        server.freeze()
        async with asyncio.timeout(30):
            await cache.aput_many([Put("early", b"v", 1, 60)])
            assert await asyncio.gather(cache.aget("k"), cache.aget("x")) == [None, None]
            assert (await cache.aget("k"), cache.get("k")) == (None, None)
            cache.put("dropped", b"v", version=1, seconds=60)
        server.thaw()
        await read_until_found(cache)

    asyncio.run(use())
    assert (cache.get("early"), cache.get("dropped")) == (b"v", None)
    assert OUTAGES.labels("cache").collect()[0].samples == outages


def test_a_cache_that_was_slow_is_given_longer(own_redis):
    server, cache = own_redis

    async def use():
        assert await read_across_a_freeze(server, cache, ticks=40) is None
        await read_until_found(cache)
        assert await read_across_a_freeze(server, cache, ticks=15) == b"v"

    asyncio.run(use())


def test_a_stall_is_waited_out_while_the_database_is_down(own_redis, monkeypatch):
    monkeypatch.setattr(silence, "is_silent", lambda: True)
    assert asyncio.run(read_across_a_freeze(*own_redis, ticks=15)) == b"v"


def test_watching_reads_leaves_nothing_for_the_garbage_collector():
    """A collection pauses every request of a web process."""
    detector = stalls.StallDetector(timeout_seconds=60)

    async def read():
        for _ in range(100):
            async with detector.watching(on_stall=lambda: None):
                await asyncio.sleep(0)
        return sum(isinstance(each, asyncio.Timeout) for each in gc.get_objects())

    gc.collect()
    assert asyncio.run(read()) < 10


def test_a_pause_of_this_process_is_neither_a_stall_nor_a_timeout():
    detector, noticed = stalls.StallDetector(timeout_seconds=0.1), []

    async def read():
        async with detector.watching(on_stall=lambda: noticed.append(True)):
            time.sleep(0.2)
            await asyncio.sleep(stalls.TICK_SECONDS)

    asyncio.run(read())
    assert not noticed


def test_forgetting_drops_a_value_from_a_clock_that_is_ahead(cache):
    cache.put("k", b"stale", version=next_version() * 2, seconds=60)
    cache.forget(["k"], below=3)
    cache.put("k", b"stale", version=2, seconds=60)
    assert cache.get("k") is None
    cache.put("k", b"new", version=3, seconds=60)
    assert cache.get("k") == b"new"

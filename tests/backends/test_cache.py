import asyncio
import time

import pytest

from backends.cache import next_version
from backends.cache.memory import MemoryCache
from backends.cache.redis import RedisCache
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


def test_forgetting_drops_a_value_from_a_clock_that_is_ahead(cache):
    cache.put("k", b"stale", version=next_version() * 2, seconds=60)
    cache.forget(["k"], below=3)
    cache.put("k", b"stale", version=2, seconds=60)
    assert cache.get("k") is None
    cache.put("k", b"new", version=3, seconds=60)
    assert cache.get("k") == b"new"

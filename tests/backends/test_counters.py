import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from backends.counters import Limit
from backends.counters.memory import MemoryCounters
from backends.counters.redis import RedisCounters
from tests.support.processes import free_port


@pytest.fixture(params=["memory", "redis"])
def counters(request):
    if request.param == "memory":
        return MemoryCounters()
    server = request.getfixturevalue("redis_server")
    server.client().flushall()
    return RedisCounters(server.url)


def test_concurrent_uses_never_exceed_the_limit(counters):
    with ThreadPoolExecutor(16) as pool:
        waits = list(pool.map(lambda n: counters.take([Limit("a", 25)], str(n)), range(200)))
    assert waits.count(0) == 25
    assert all(30 < wait <= 60 for wait in waits if wait)


def test_a_use_counts_against_all_limits_or_none(counters):
    account, user = Limit("account", 2), Limit("user", 1)
    assert not counters.take([account, user], "1")
    assert counters.take([account, user], "2")
    assert not counters.take([account], "3")


def test_room_comes_back_with_time_or_a_refund(counters):
    brief, long = [Limit("brief", 1, seconds=0.05)], [Limit("long", 1)]
    counters.take(brief, "1")
    counters.take(long, "1")
    time.sleep(0.1)
    counters.give_back(long, "1")
    assert (counters.take(brief, "2"), counters.take(long, "2")) == (0, 0)


def test_the_most_wanted_keys_come_first_and_once(counters):
    counters.add_demand({"a": 2, "b": 9, "c": 1})
    counters.add_demand({"a": 1})
    assert counters.pop_demand(at_least=3, most=1) == ["b"]
    assert counters.pop_demand(at_least=3, most=5) == ["a"]


def test_limits_hold_for_the_process_when_redis_is_gone():
    counters = RedisCounters(f"redis://127.0.0.1:{free_port()}")
    assert [bool(counters.take([Limit("a", 1)], use)) for use in "12"] == [False, True]

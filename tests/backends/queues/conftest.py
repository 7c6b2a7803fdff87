from functools import partial

import pytest

from backends.queues.memory import MemoryQueues
from backends.queues.redis import RedisQueues


@pytest.fixture
def broker(redis_server):
    with redis_server.client() as client:
        client.flushall()
        yield client
        client.config_set("maxmemory", 0)


@pytest.fixture(params=["memory", "redis"])
def make_queues(request):
    if request.param == "memory":
        return MemoryQueues
    request.getfixturevalue("broker")
    return partial(RedisQueues, request.getfixturevalue("redis_server").url)


@pytest.fixture
def queues(make_queues):
    return make_queues(600, slow_seconds=600)


@pytest.fixture(autouse=True)
def _lasting_announcements(monkeypatch):
    monkeypatch.setattr("backends.queues.redis.ANNOUNCEMENT_SECONDS", 600)

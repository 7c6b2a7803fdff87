import asyncio

import pytest

from backends import current, waiting
from backends.wakeups import MemoryWakeups, RedisWakeups
from tests.support.sites import eventually

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.mark.parametrize("kind", ["memory", "redis"])
def test_subscribers_hear_what_is_published(kind, redis_server):
    wakeups = MemoryWakeups() if kind == "memory" else RedisWakeups(redis_server.url)
    heard = []
    unsubscribe = wakeups.subscribe(heard.append)
    assert eventually(lambda: wakeups.publish("card:1") or heard)
    unsubscribe()
    assert set(heard) == {"card:1"}


def wait_for_many(*, wake):
    looks = []

    def look():
        looks.append(1)
        return "done"

    async def wait():
        waiters = waiting.Waiters()
        stop = waiters.listen()
        watches = [waiting.Watch("topic", "pending", look, "done".__eq__) for _ in range(300)]
        waits = asyncio.gather(*(waiters.wait([watch], 20) for watch in watches))
        await asyncio.sleep(0.05)
        if wake:
            current.wakeups().publish("topic")
        await waits
        stop()
        return {watch.latest for watch in watches}

    return asyncio.run(wait()), len(looks)


def test_one_look_serves_all_who_wait_for_a_topic(monkeypatch):
    monkeypatch.setattr(waiting, "LOOK_SECONDS", 60)
    assert wait_for_many(wake=True) == ({"done"}, 1)


def test_waiters_look_by_themselves_when_the_message_is_lost():
    assert wait_for_many(wake=False) == ({"done"}, 1)

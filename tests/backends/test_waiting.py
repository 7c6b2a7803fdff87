import asyncio
from collections import namedtuple

import pytest

from backends import current, waiting
from backends.wakeups import MemoryWakeups, RedisWakeups
from tests.support.sites import eventually

pytestmark = pytest.mark.django_db(transaction=True)

State = namedtuple("State", "version name")
PENDING, DONE = State(2, "pending"), State(3, "done")
NEWS = {b"outdated": State(1, "done"), b"done": DONE}


@pytest.mark.parametrize("kind", ["memory", "redis"])
def test_subscribers_hear_what_is_published(kind, redis_server):
    wakeups = MemoryWakeups() if kind == "memory" else RedisWakeups(redis_server.url)
    heard = []
    unsubscribe = wakeups.subscribe(lambda *message: heard.append(message))
    assert eventually(lambda: wakeups.publish("card:1", b"a b") or heard)
    unsubscribe()
    assert set(heard) == {("card:1", b"a b")}


def wait_for_many(*messages):
    looks = []

    def look():
        looks.append(1)
        return DONE

    async def wait():
        waiters = waiting.Waiters()
        stop = waiters.listen()
        watches = [waiting.Watch("topic", PENDING, look, DONE.__eq__, NEWS.get) for _ in range(300)]
        waits = asyncio.gather(*(waiters.wait([watch], 20) for watch in watches))
        await asyncio.sleep(0.05)
        for news in messages:
            current.wakeups().publish("topic", news)
            await asyncio.sleep(0.05)
        await waits
        stop()
        return {watch.latest for watch in watches}

    return asyncio.run(wait()), len(looks)


def test_one_look_serves_all_who_wait_for_a_topic(monkeypatch):
    monkeypatch.setattr(waiting, "LOOK_SECONDS", 60)
    assert wait_for_many(b"") == ({DONE}, 1)


def test_waiters_look_by_themselves_when_the_message_is_lost():
    assert wait_for_many() == ({DONE}, 1)


def test_news_spares_the_look_unless_it_is_outdated(monkeypatch):
    monkeypatch.setattr(waiting, "LOOK_SECONDS", 60)
    assert wait_for_many(b"outdated", b"done") == ({DONE}, 0)

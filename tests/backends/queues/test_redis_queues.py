"""What only Redis has: a memory limit of its own, a clock, and the jobs of an earlier release."""

import time

import pytest

from backends.process.broker_clock import BrokerClock
from backends.queues import DEFAULT_THREADS, BacklogFull, Job
from backends.queues.redis import RedisQueues
from tests.support.sites import eventually


@pytest.fixture
def queues(broker, redis_server):
    return RedisQueues(redis_server.url, 600)


def push(queues, numbers, account="flood"):
    for number in numbers:
        job = Job(str(number), bytes(20_000), account=account)
        queues.push("one.test", job, slots=1, capacity=10_000)


def used(broker):
    return broker.info("memory")["used_memory"]


def test_new_jobs_are_refused_while_results_still_fit(queues, broker):
    most = 2 * used(broker) + 4_000_000
    broker.config_set("maxmemory", most)
    with pytest.raises(BacklogFull):
        push(queues, range(10_000))
    assert queues.backlog().waiting > 50
    assert used(broker) < 0.85 * most
    push(queues, ["quiet"], account="quiet")


def test_a_full_redis_still_frees_slots_and_sheds_its_newest_jobs(queues, broker):
    before = used(broker)
    push(queues, range(500))
    most = before + 5_000_000
    broker.config_set("maxmemory", most)
    assert len(queues.release("one.test", "0")) == 1
    queues.reap()
    assert used(broker) < most
    assert queues.held(["1", "2", "499"]) == {"1", "2"}


def test_the_threads_of_a_silent_worker_are_forgotten(queues, monkeypatch):
    monkeypatch.setattr("backends.queues.redis.ANNOUNCEMENT_SECONDS", 1)
    queues.announce("fetch", "gone", 7)
    assert eventually(lambda: queues.usage().pools["fetch"].threads == DEFAULT_THREADS)


def test_jobs_of_format_1_keep_their_slots_order_and_pool(queues, broker):
    now = broker.time()[0] * 1000
    payloads = {"second": '["page","headless"]', "first": '["page","fetch"]'}
    broker.hset("queues:domains", "old.test", 1)
    broker.hset("queues:payloads", mapping=payloads)
    broker.zadd("queues:held", dict.fromkeys(["running", *payloads], now))
    broker.zadd("queues:running:old.test", {"running": now + 600_000})
    broker.zadd("queues:waiting:old.test", {"first": 2**48 + 1, "second": 2**48 + 2})

    assert queues.reap() == []
    assert queues.release("old.test", "running") == [payloads["first"].encode()]
    assert queues.release("old.test", "first") == [payloads["second"].encode()]
    assert queues.usage().pools["headless"].busy == 1


@pytest.mark.parametrize("skew", [-3600, 3600])
def test_the_brokers_clock_ignores_that_of_the_process(broker, redis_server, monkeypatch, skew):
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() + skew)
    assert abs(BrokerClock(redis_server.url).now() - broker.time()[0]) < 600

"""Who gets the next slot, thread or byte. Both implementations must give the same order."""

import itertools
import random
from collections import Counter, deque

import pytest

from backends.queues import BacklogFull, Job, PoolUsage, Priority, QueueFull
from backends.queues.memory import MemoryQueues
from backends.queues.redis import RedisQueues


class Driver:
    """Pushes jobs named "ACCOUNT DOMAIN NUMBER", and keeps those that run, oldest first."""

    def __init__(self, queues, threads):
        self.queues, self.running, self._numbers = queues, deque(), itertools.count()
        queues.announce("fetch", "worker", threads)

    def push(self, account, *domains, priority=Priority.USER, pool="fetch", slots=5, capacity=1000):
        """Returns the accounts of the jobs that start."""
        started = []
        for domain in domains:
            name = f"{account} {domain} {next(self._numbers)}"
            job = Job(name, name.encode(), priority, account, pool)
            started += self.note(self.queues.push(domain, job, slots=slots, capacity=capacity))
        return started

    def finish(self, count=1, of=""):
        started = []
        for _ in range(count):
            name = next(name for name in self.running if name.startswith(of))
            self.running.remove(name)
            started += self.note(self.queues.release(name.split()[1], name))
        return started

    def note(self, payloads):
        self.running += [payload.decode() for payload in payloads]
        return [payload.decode().split()[0] for payload in payloads]


def sites(count, prefix="site"):
    return [f"{prefix}{number}.test" for number in range(count)]


def test_a_lone_account_gets_all_threads_but_the_reserve(queues):
    driver = Driver(queues, threads=210)
    assert len(driver.push("flood", *sites(300))) == 200
    assert queues.usage().pools["fetch"] == PoolUsage(210, 200, 0)


def test_an_account_that_holds_little_starts_at_once_behind_any_number_of_floods(queues):
    driver = Driver(queues, threads=100)
    driver.push("flood0", *sites(100))
    for number in (1, 2, 3):
        driver.push(f"flood{number}", *sites(100, f"of{number}-"))
    driver.finish(95, of="flood0")
    assert driver.push("quiet", *sites(3, "quiet")) == ["quiet"] * 3


def test_threads_even_out_among_accounts_whatever_they_have_waiting(queues):
    driver = Driver(queues, threads=12)
    for account, count in (("a", 200), ("b", 40), ("c", 30)):
        driver.push(account, *sites(count, account))
    driver.finish(24)
    assert Counter(name[0] for name in driver.running) == {"a": 4, "b": 4, "c": 4}


def test_accounts_take_turns_at_a_single_thread(queues):
    driver = Driver(queues, threads=1)
    for account in "abc":
        driver.push(account, *sites(4, account))
    assert "".join(driver.finish(9)) == "bcabcabca"


def test_an_accounts_quick_site_passes_its_own_flood(queues):
    driver = Driver(queues, threads=40)
    driver.push("a", "quick.test")
    driver.finish()
    driver.push("a", *sites(100))
    assert driver.push("a", "quick.test") == ["a"]


def test_slow_sites_hold_half_of_the_threads(make_queues):
    driver = Driver(make_queues(600, slow_seconds=0), threads=40)
    for domain in sites(10):
        driver.push("a", domain)
        driver.finish()
    assert len(driver.push("a", *sites(10) * 5)) == 20
    assert driver.push("b", "site9.test", "site9.test") == ["b"]
    assert len(driver.push("a", *sites(30, "new"))) == 38 - 21
    assert driver.queues.usage().pools["fetch"] == PoolUsage(40, 38, 21)


def test_accounts_take_turns_at_a_site(queues):
    driver = Driver(queues, threads=100)
    for account, count in (("a", 50), ("b", 2), ("c", 3)):
        driver.push(account, *["popular.test"] * count)
    assert "".join(driver.finish(9)) == "abcabcaca"


def test_background_work_gets_a_sites_slot_after_every_account(queues):
    driver = Driver(queues, threads=100)
    driver.push("upkeep", *["one.test"] * 3, priority=Priority.BACKGROUND, slots=1)
    driver.push("a", "one.test", "one.test", slots=1)
    assert driver.finish(3) == ["a", "a", "upkeep"]


def test_jobs_that_wait_for_a_thread_keep_nobody_from_their_site(queues):
    driver = Driver(queues, threads=40)
    driver.push("flood", *sites(50), *["popular.test"] * 10)
    assert driver.push("quiet", "popular.test") == ["quiet"]


def test_a_full_line_refuses_neither_other_accounts_nor_admitted_work(queues):
    driver, tight = Driver(queues, threads=100), {"slots": 1, "capacity": 2}
    driver.push("a", *["one.test"] * 3, **tight)
    with pytest.raises(QueueFull):
        driver.push("a", "one.test", **tight)
    driver.push("b", "one.test", **tight)
    driver.push("a", "one.test", priority=Priority.HEAD, **tight)
    assert queues.backlog()[:2] == (4, 1)


def test_an_account_gets_most_of_the_memory_and_leaves_the_rest(make_queues):
    driver = Driver(make_queues(600, max_bytes=100_000), threads=100)
    with pytest.raises(BacklogFull):
        driver.push("flood", *["one.test"] * 500)
    assert 85_000 < driver.queues.usage().waiting_bytes < 90_000
    waiting = driver.queues.backlog().waiting
    driver.push("quiet", *["one.test"] * 10)
    driver.push("flood", "one.test", priority=Priority.HEAD)
    assert driver.queues.backlog().waiting == waiting + 11
    assert driver.push("flood", "idle.test") == ["flood"]


def test_each_pool_has_its_own_threads_and_turns(queues):
    driver = Driver(queues, threads=100)
    queues.announce("headless", "browser", 2)
    assert driver.push("a", *sites(6), pool="headless") == ["a", "a"]
    assert driver.push("b", "b.test", pool="headless") == []
    assert driver.push("a", "site5.test") == ["a"]
    assert driver.finish() == ["b"]


def test_a_new_workers_threads_are_given_out(queues):
    driver = Driver(queues, threads=2)
    driver.push("a", *sites(10))
    queues.announce("fetch", "worker", 2)
    queues.announce("fetch", "another", 3)
    assert len(queues.reap()) == 3


@pytest.mark.parametrize("seed", range(4))
def test_both_implementations_agree_keep_the_bounds_and_drain(seed, broker, redis_server):
    options = {"slot_seconds": 600, "slow_seconds": 600 * (seed % 2)}
    both = [MemoryQueues(**options), RedisQueues(redis_server.url, **options)]
    drivers, chance = [Driver(each, threads=21) for each in both], random.Random(seed)
    for _ in range(400):
        account, domain = chance.choice("aaabc"), chance.choice(sites(14))
        priority = chance.choice(list(Priority))
        finished = chance.choice(drivers[0].running or [None]) if chance.random() < 0.4 else None
        for driver in drivers:
            if finished:
                driver.finish(of=finished)
            else:
                driver.push(account, domain, priority=priority, slots=2)
        assert drivers[0].running == drivers[1].running
        assert len(drivers[0].running) <= 21
        assert max(Counter(name.split()[1] for name in drivers[0].running).values() or [0]) <= 2
    for driver in drivers:
        while driver.running:
            driver.finish()
        assert driver.queues.backlog() == (0, 0, 0)
        assert driver.queues.usage().waiting_bytes == 0
    left = {key.decode().split(":")[1] for key in broker.scan_iter()}
    assert left <= {"arrivals", "max_bytes", "pools", "speed", "workers"}

import asyncio
import threading
from types import SimpleNamespace

import pytest

from backends import shares, waiting
from backends.db.fair_pool import FairPool
from backends.outages import Unavailable
from backends.shares import Claimant, Shared
from tests.support.sites import eventually


def taken(resource, owner):
    return sum(resource.take(owner) for _ in range(resource.bound))


def test_a_lone_owner_takes_all_but_the_reserve_which_others_share():
    resource = Shared("test", 16)
    assert [taken(resource, owner) for owner in "abcd"] == [12, 2, 2, 0]
    resource.give_back("a", 12)
    assert taken(resource, "d") == 8
    assert "a" not in resource.held


class Jobs:
    """Jobs that say when they start, and end when they are told to."""

    def __init__(self, size, *, reserve=shares.RESERVE, max_waiting=1000):
        self.pool = FairPool("test", size=size, max_waiting=max_waiting, reserve=reserve)
        self.started = []
        self.may_end = threading.Semaphore(0)

    def add(self, owner, count=1, route=""):
        def job():
            self.started.append(owner)
            self.may_end.acquire(timeout=60)

        return [self.pool.submit(Claimant(owner, route), job) for _ in range(count)]

    def finish(self, futures):
        self.may_end.release(len(futures))
        for future in futures:
            future.result(60)


def test_an_account_cannot_take_every_thread():
    jobs = Jobs(16)
    flood = jobs.add("greedy", 40)
    assert eventually(lambda: len(jobs.started) == 12, 60)
    assert jobs.pool.submit(Claimant("other"), lambda: len(jobs.started)).result(60) == 12
    jobs.finish(flood)


def test_a_route_cannot_take_every_thread_however_many_accounts_call_it():
    jobs = Jobs(16)
    flood = [future for owner in range(40) for future in jobs.add(str(owner), route="search")]
    assert eventually(lambda: len(jobs.started) == 14, 60)
    assert jobs.pool.submit(Claimant("x", "image"), lambda: len(jobs.started)).result(60) == 14
    jobs.finish(flood)


def test_accounts_are_served_in_turn():
    jobs = Jobs(1, reserve=0)
    jobs.finish([*jobs.add("a", 5), *jobs.add("b", 2), *jobs.add("c")])
    assert "".join(jobs.started) == "aabcabaa"


def test_a_job_that_is_given_up_while_it_waits_never_runs():
    jobs = Jobs(1, reserve=0)
    first, [abandoned], last = jobs.add("a"), jobs.add("b"), jobs.add("c")
    assert abandoned.cancel()
    jobs.finish(first + last)
    assert jobs.started == ["a", "c"]


def test_an_account_that_fills_the_queue_is_the_only_one_refused():
    jobs = Jobs(1, reserve=0, max_waiting=8)
    flood = jobs.add("greedy", 7)
    with pytest.raises(Unavailable, match="overloaded"):
        jobs.add("greedy")
    jobs.finish(flood + jobs.add("other"))


def test_a_job_that_fails_gives_its_thread_back():
    jobs = Jobs(1, reserve=0)
    with pytest.raises(ZeroDivisionError):
        jobs.pool.submit(Claimant(), lambda: 1 / 0).result(60)
    jobs.finish(jobs.add("a"))


def test_waiting_requests_have_a_bound_and_a_share(monkeypatch):
    monkeypatch.setattr(waiting, "MAX_WAITING", 1600)
    waiters, never = waiting.Waiters(), SimpleNamespace(version=1)

    async def wait(owner):
        with shares.on_behalf_of(Claimant(owner)):
            await waiters.wait([waiting.Watch("t", never, lambda: never, lambda _: False)], 60)

    async def count_waiting():
        groups = [[asyncio.create_task(wait(owner)) for _ in range(1300)] for owner in "ab"]
        await asyncio.sleep(0)
        return [sum(not task.done() for task in group) for group in groups]

    assert asyncio.run(count_waiting()) == [1200, 200]
    assert waiters._places.used == 0

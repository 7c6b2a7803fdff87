import time

import pytest

from backends.queues import Job, Priority, QueueFull


def push(queues, name, priority=Priority.USER, domain="a.test", slots=1, capacity=10):
    return queues.push(domain, Job(name, name.encode(), priority), slots=slots, capacity=capacity)


def test_jobs_start_only_while_their_own_domain_has_a_slot(queues):
    assert [push(queues, name, slots=2) for name in "123"] == [[b"1"], [b"2"], []]
    assert push(queues, "4", domain="b.test") == [b"4"]
    assert queues.backlog()[:2] == (1, 3)
    assert queues.release("a.test", "2") == [b"3"]


def test_jobs_leave_by_priority_and_then_in_order(queues):
    push(queues, "running")
    push(queues, "background", Priority.BACKGROUND)
    push(queues, "z")
    push(queues, "a")
    push(queues, "head", Priority.HEAD)
    order = ["running"]
    while started := queues.release("a.test", order[-1]):
        order.append(started[0].decode())
    assert order == ["running", "head", "z", "a", "background"]
    assert queues.backlog() == (0, 0, 0)


def test_a_job_is_held_once_and_only_its_token_frees_its_slot(queues):
    push(queues, "1")
    push(queues, "2")
    assert push(queues, "1") == push(queues, "2") == []
    assert queues.release("a.test", "2") == queues.release("b.test", "1") == []
    assert queues.release("a.test", "1") == [b"2"]
    assert queues.release("a.test", "1") == []
    assert queues.held(["1", "2"]) == {"2"}


def test_a_full_queue_refuses(queues):
    push(queues, "running", capacity=1)
    push(queues, "waiting", capacity=1)
    with pytest.raises(QueueFull):
        push(queues, "refused", capacity=1)
    assert queues.held(["refused"]) == set()


def test_an_expired_slot_goes_to_the_next_job(make_queues):
    queues = make_queues(0.5)
    started = push(queues, "lost") + push(queues, "next")
    time.sleep(0.6)
    assert started + queues.reap() == [b"lost", b"next"]
    assert queues.held(["lost", "next"]) == {"next"}


def test_a_paused_queue_keeps_its_jobs_and_resumes(queues):
    queues.pause("a.test", 1)
    assert push(queues, "1") == queues.reap() == []
    time.sleep(1.05)
    assert queues.reap() == [b"1"]

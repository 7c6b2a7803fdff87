"""Domain queues in Redis. The logic is in queues.lua, so that each operation is atomic."""

import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

from backends import redis_clients
from backends.outages import Breaker
from backends.queues import Backlog, Job, QueueFull

TIMEOUT_SECONDS = 2


class RedisQueues:
    def __init__(self, url: str, slot_seconds: float) -> None:
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._slot_life = _milliseconds(slot_seconds)
        source = Path(__file__).with_name("queues.lua").read_text()
        self._script = self._redis.register_script(source)
        self._breaker = Breaker("broker", self._redis.ping, redis_clients.ERRORS)

    def push(self, domain: str, job: Job, *, slots: int, capacity: int) -> list[bytes]:
        started = self._run("push", domain, job.id, job.payload, int(job.priority), slots, capacity)
        if started is None:
            raise QueueFull(domain)
        return list(started)

    def release(self, domain: str, job_id: str) -> list[bytes]:
        return list(self._run("release", domain, job_id))

    def reap(self) -> list[bytes]:
        return list(self._run("reap"))

    def pause(self, domain: str, seconds: float) -> None:
        self._run("pause", domain, _milliseconds(seconds))

    def held(self, job_ids: Collection[str]) -> set[str]:
        if not job_ids:
            return set()
        with self._breaker.guard():
            arrivals = self._redis.zmscore("queues:held", list(job_ids))
        return {job_id for job_id, arrival in zip(job_ids, arrivals, strict=True) if arrival}

    def backlog(self) -> Backlog:
        waiting, running, oldest = self._run("backlog")
        return Backlog(waiting, running, oldest / 1000)

    def _run(self, operation: str, *arguments: str | bytes | int) -> Any:
        with self._breaker.guard():
            return self._script(args=[operation, self._slot_life, *arguments])


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))

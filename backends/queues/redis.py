"""Domain queues in Redis. The logic is one Lua script, so that each operation is atomic."""

import math
from collections.abc import Collection, Iterable
from itertools import chain
from pathlib import Path
from typing import Any

from backends import redis_clients
from backends.outages import Breaker
from backends.queues import (
    DEFAULT_MAX_BYTES,
    DEFAULT_THREADS,
    SLOW_SECONDS,
    Backlog,
    BacklogFull,
    Job,
    PoolUsage,
    QueueFull,
    Usage,
)

TIMEOUT_SECONDS = 2
ANNOUNCEMENT_SECONDS = 7
SCRIPT_PARTS = ("state.lua", "scheduler.lua", "upgrade.lua", "operations.lua")
REFUSALS = {b"line": QueueFull, b"memory": BacklogFull}


class RedisQueues:
    def __init__(
        self,
        url: str,
        slot_seconds: float,
        max_bytes: int = DEFAULT_MAX_BYTES,
        slow_seconds: float = SLOW_SECONDS,
    ) -> None:
        self._redis = redis_clients.connect(url, TIMEOUT_SECONDS)
        self._options = (
            _milliseconds(slot_seconds),
            round(slow_seconds * 1000),
            max_bytes,
            DEFAULT_THREADS,
        )
        source = "".join(Path(__file__).with_name(part).read_text() for part in SCRIPT_PARTS)
        self._script = self._redis.register_script(source)
        self._breaker = Breaker("broker", self._redis.ping, redis_clients.ERRORS)

    def push(self, domain: str, job: Job, *, slots: int, capacity: int) -> list[bytes]:
        details = (job.id, job.payload, int(job.priority), job.account, job.pool)
        answer = self._run("push", domain, *details, slots, capacity)
        if isinstance(answer, bytes):
            raise REFUSALS[answer](domain)
        return list(answer)

    def release(self, domain: str, job_id: str) -> list[bytes]:
        return self.release_all([(domain, job_id)])

    def release_all(self, jobs: Iterable[tuple[str, str]]) -> list[bytes]:
        return list(self._run("release", *chain.from_iterable(jobs)))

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

    def announce(self, pool: str, worker: str, threads: int) -> None:
        with self._breaker.guard():  # Plain commands, because fetch workers may not run scripts.
            until = (self._redis.time()[0] + ANNOUNCEMENT_SECONDS) * 1000
            self._redis.zadd(f"queues:workers:{pool}", {f"{threads} {worker}": until})
            self._redis.sadd("queues:pools", pool)

    def backlog(self) -> Backlog:
        waiting, running, oldest = self._run("backlog")
        return Backlog(waiting, running, oldest / 1000)

    def usage(self) -> Usage:
        waiting_bytes, max_bytes, *pools = self._run("usage")
        by_name = {name.decode(): PoolUsage(*counts) for name, *counts in pools}
        return Usage(waiting_bytes, max_bytes, by_name)

    def _run(self, operation: str, *arguments: str | bytes | int) -> Any:
        with self._breaker.guard():
            return self._script(args=[operation, *self._options, *arguments])


def _milliseconds(seconds: float) -> int:
    return max(1, math.ceil(seconds * 1000))

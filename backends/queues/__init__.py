"""One bounded queue per domain, whose jobs start only while they hold one of its leased slots."""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple, Protocol


class Priority(IntEnum):
    HEAD = 0  # Work that is under way: redirects and images.
    USER = 1
    BACKGROUND = 2


class Job(NamedTuple):
    id: str  # Also the token of its slot.
    payload: bytes
    priority: Priority = Priority.USER


class Backlog(NamedTuple):
    waiting: int
    running: int
    oldest_seconds: float


class QueueFull(Exception):
    pass


class DomainQueues(Protocol):
    """Methods that can fill a slot return the payloads that got one, for the caller to start.

    Every method may raise `Unavailable`.
    """

    def push(self, domain: str, job: Job, *, slots: int, capacity: int) -> list[bytes]:
        """Add a job unless it is held already. Raises `QueueFull`."""

    def release(self, domain: str, job_id: str) -> list[bytes]: ...

    def reap(self) -> list[bytes]:
        """Drop the jobs whose slot has expired, and resume queues whose pause is over."""

    def pause(self, domain: str, seconds: float) -> None: ...

    def held(self, job_ids: Collection[str]) -> set[str]:
        """Those of the jobs that are waiting or running."""

    def backlog(self) -> Backlog: ...

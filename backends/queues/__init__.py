"""One bounded queue per domain. A job runs only while it holds one of the domain's slots."""

from collections.abc import Collection
from enum import IntEnum
from typing import NamedTuple, Protocol


class Priority(IntEnum):
    HEAD = 0  # Continues a fetch in progress: redirects and images.
    USER = 1
    BACKGROUND = 2


class Job(NamedTuple):
    id: str  # Also the token of its slot.
    payload: bytes
    priority: Priority = Priority.USER


class Backlog(NamedTuple):
    """Job counts across all domains, and the age of the oldest job."""

    waiting: int
    running: int
    oldest_seconds: float


class QueueFull(Exception):
    pass


class DomainQueues(Protocol):
    """Methods that can assign slots return the payloads of the jobs that the caller must start.

    Every method may raise `Unavailable`.
    """

    def push(self, domain: str, job: Job, *, slots: int, capacity: int) -> list[bytes]:
        """Add a job, unless it is already waiting or running. Raises `QueueFull`."""

    def release(self, domain: str, job_id: str) -> list[bytes]:
        """Free a finished job's slot."""

    def reap(self) -> list[bytes]:
        """Drop the jobs whose slot has expired, and resume queues whose pause is over."""

    def pause(self, domain: str, seconds: float) -> None: ...

    def held(self, job_ids: Collection[str]) -> set[str]:
        """The ids among `job_ids` that are waiting or running."""

    def backlog(self) -> Backlog: ...

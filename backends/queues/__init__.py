"""The domain queues. A job starts when its domain has a free slot and its pool a free thread.

A pool is the threads that serve one Celery queue. An account's jobs for one domain and pool wait
in a *line*, and a domain's lines take turns at its slots. An account's lines are grouped into three
*lanes*, for quick, new and slow sites, and a free thread goes to the lane that holds the fewest.
"""

from collections.abc import Collection, Iterable
from enum import IntEnum
from typing import NamedTuple, Protocol

DEFAULT_THREADS = 210  # Of a fetch worker, and of a pool that no worker has announced.
DEFAULT_MAX_BYTES = 128 * 2**20
SLOW_SECONDS = 4.0  # A site is slow if its last job ran this long.

# state.lua has the same values.
RESERVE_ONE_IN = 20  # These threads are kept for lanes that hold hardly any.
SPEED_MEMORY_SECONDS = 600  # After this long without a job, a site is new again.
JOB_OVERHEAD_BYTES = 500
BACKLOG_TO_ROOM = 8  # An account's waiting jobs may take this many times the room that is left.


class Priority(IntEnum):
    HEAD = 0  # Continues work that was admitted, so it is never refused: redirects and images.
    USER = 1
    BACKGROUND = 2


class Job(NamedTuple):
    id: str  # Also the token of its slot.
    payload: bytes
    priority: Priority = Priority.USER
    account: str = ""  # Empty for the service's own work.
    pool: str = "fetch"


class Backlog(NamedTuple):
    """Job counts across all domains, and the age of the oldest job."""

    waiting: int
    running: int
    oldest_seconds: float


class PoolUsage(NamedTuple):
    threads: int
    busy: int
    busy_with_slow_sites: int


class Usage(NamedTuple):
    """How much of each bound is in use."""

    waiting_bytes: int
    max_bytes: int
    pools: dict[str, PoolUsage]


class QueueFull(Exception):
    """The account has as many jobs waiting for this domain as it may."""


class BacklogFull(QueueFull):
    """The account's share of the memory for waiting jobs is used up."""


class DomainQueues(Protocol):
    """Methods that can assign slots return the payloads of the jobs that the caller must start.

    Every method may raise `Unavailable`.
    """

    def push(self, domain: str, job: Job, *, slots: int, capacity: int) -> list[bytes]:
        """Add a job, unless it is already waiting or running. Raises `QueueFull`.

        `capacity` is the number of jobs that its account may have waiting for the domain.
        """

    def release(self, domain: str, job_id: str) -> list[bytes]:
        """Free a finished job's slot and thread."""

    def release_all(self, jobs: Iterable[tuple[str, str]]) -> list[bytes]:
        """`release` for each pair of a domain and a job's id, in one round trip."""

    def reap(self) -> list[bytes]:
        """Drop the jobs whose slot has expired, and resume queues whose pause is over."""

    def pause(self, domain: str, seconds: float) -> None: ...

    def held(self, job_ids: Collection[str]) -> set[str]:
        """The ids among `job_ids` that are waiting or running."""

    def announce(self, pool: str, worker: str, threads: int) -> None:
        """Add a worker's threads to a pool. A worker in another process must keep repeating it."""

    def backlog(self) -> Backlog: ...

    def usage(self) -> Usage: ...

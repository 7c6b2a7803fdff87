"""Finding a code's route: in the cache, else in the replica, else in the primary database."""

import asyncio
import logging
from collections.abc import Callable, Collection

from backends import current, database, threads
from backends.batched_reads import BatchedReads
from backends.cache import next_version
from backends.outages import OUTAGES, Unavailable
from shortlinks import spelling
from shortlinks.hosts import Name
from shortlinks.redirect import replica, routes, table
from shortlinks.redirect.routes import Route

logger = logging.getLogger(__name__)

REPLICA_SECONDS = 2

Found = dict[Name, Route | None]


async def find(domain: str, path: str) -> Route | None:
    """Raises `Unavailable` if only the primary could tell, and it does not answer."""
    for code in spelling.candidates(path):
        name = (domain, code)
        entry = routes.decode(await current.cache().aget(routes.cache_key(name)))
        if entry is None and replica.nearby.is_usable:
            entry = await _from_replica.get(name)
        if entry is None:
            entry = await _from_primary.get(name)
        if isinstance(entry, Route):
            return entry
    return None


def find_blocking(domain: str, path: str) -> Route | None:
    """For Django's threads, where the front has nearly always filled the cache just before."""
    for code in spelling.candidates(path):
        name = (domain, code)
        entry = routes.decode(current.cache().get(routes.cache_key(name)))
        entry = entry or _read_and_remember(table.read, [name])[name]
        if isinstance(entry, Route):
            return entry
    return None


def note_changes(subjects: set[str]) -> None:
    revisions = routes.revisions_in(subjects)
    replica.nearby.expect(revisions)  # First, or a stale row could refill what is forgotten.
    routes.forget(revisions)


def _read_and_remember(read: Callable[[Collection[Name]], Found], names: list[Name]) -> Found:
    read_at = next_version()
    found = read(names)
    routes.remember(found, read_at)
    return found


async def _ask_primary(names: list[Name]) -> Found:
    return await threads.query(_read_and_remember, table.read, names)


async def _ask_replica(names: list[Name]) -> Found:
    """On threads of its own, so that it never queues behind a query that crosses the ocean."""
    if not replica.nearby.is_usable:
        return {}
    read = database.unit_of_work()(_read_and_remember)
    try:
        async with asyncio.timeout(REPLICA_SECONDS):
            return await _replica_threads.run(read, replica.nearby.read, names)
    except (Unavailable, TimeoutError):
        replica.nearby.is_usable = False
        OUTAGES.labels("replica").inc()
        logger.warning("The replica is down, so the primary answers for it.")
        return {}


_replica_threads = threads.Threads("replica", size=2)
_from_primary: BatchedReads[Name, Route] = BatchedReads(_ask_primary)
_from_replica: BatchedReads[Name, Route] = BatchedReads(_ask_replica)

"""Finds a link by its code: in the cache, else in the replica, else in the primary database."""

import asyncio
import logging
from collections.abc import Awaitable

from backends import current
from backends.batched_reads import BatchedReads
from backends.cache import next_version
from backends.db import database, threads
from backends.outages import OUTAGES, Unavailable
from shortlinks.codes import syntax
from shortlinks.hosts import Name
from shortlinks.redirect import cached_link, replica, table
from shortlinks.redirect.cached_link import CachedLink

logger = logging.getLogger(__name__)

REPLICA_SECONDS = 2

Found = dict[Name, CachedLink | None]


async def find(domain: str, path: str) -> CachedLink | None:
    """Raises `Unavailable` if the lookup needs the primary database and that is down."""
    for code in syntax.candidates(path):
        name = (domain, code)
        entry = cached_link.decode(await current.cache().aget(cached_link.cache_key(name)))
        if entry is None and replica.nearby.is_usable:
            entry = await _from_replica.get(name)
        if entry is None:
            entry = await _from_primary.get(name)
        if isinstance(entry, CachedLink):
            return entry
    return None


def find_blocking(domain: str, path: str) -> CachedLink | None:
    """`find` for Django's threads. The fast path has nearly always just filled the cache."""
    for code in syntax.candidates(path):
        name = (domain, code)
        entry = cached_link.decode(current.cache().get(cached_link.cache_key(name)))
        entry = entry or _read_and_cache(name)
        if isinstance(entry, CachedLink):
            return entry
    return None


def note_changes(subjects: set[str]) -> None:
    """Invalidate the cached links that the change feed reports as edited."""
    revisions = cached_link.revisions_in(subjects)
    replica.nearby.expect(revisions)  # First, or a stale replica row could be cached again.
    cached_link.forget_before(revisions)


def _read_and_cache(name: Name) -> CachedLink | None:
    read_at = next_version()
    found = table.read([name])
    cached_link.remember(found, read_at)
    return found[name]


async def _caching(read: Awaitable[Found]) -> Found:
    """Cache what is read, but not on its thread, where a hanging cache would hold it back."""
    read_at = next_version()
    found = await read
    await current.cache().aput_many(cached_link.as_puts(found, read_at))
    return found


async def _ask_primary(names: list[Name]) -> Found:
    return await _caching(threads.query(table.read, names))


async def _ask_replica(names: list[Name]) -> Found:
    """Read on separate threads, so as never to queue behind a slow query to a distant primary."""
    if not replica.nearby.is_usable:
        return {}
    read = database.unit_of_work()(replica.nearby.read)
    try:
        async with asyncio.timeout(REPLICA_SECONDS):
            return await _caching(_replica_threads.run(read, names))
    except (Unavailable, TimeoutError):
        replica.nearby.is_usable = False
        OUTAGES.labels("replica").inc()
        logger.warning("The replica is down, so the primary answers for it.")
        return {}


_replica_threads = threads.Threads("replica", size=2)
_from_primary: BatchedReads[Name, CachedLink] = BatchedReads(_ask_primary)
_from_replica: BatchedReads[Name, CachedLink] = BatchedReads(_ask_replica)

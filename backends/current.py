"""Selects each backend's implementation: in-process when embedded, otherwise Redis."""

import functools

from django.conf import settings

from backends.cache import Cache
from backends.cache.memory import MemoryCache
from backends.cache.redis import RedisCache
from backends.counters import Counters
from backends.counters.memory import MemoryCounters
from backends.counters.redis import RedisCounters
from backends.queues import DomainQueues
from backends.queues.memory import MemoryQueues
from backends.queues.redis import RedisQueues
from backends.wakeups import MemoryWakeups, RedisWakeups, Wakeups

EMBEDDED_QUEUE = "store"
HEADLESS_QUEUE = "headless"
EMBEDDED_POOLS = {"fetch": 270, HEADLESS_QUEUE: 2}  # Their threads.
SLOW_SHARE = 0.8  # A site is slow if it took this share of a fetch's time.


@functools.cache
def cache() -> Cache:
    return MemoryCache() if settings.LINKCARD_EMBEDDED else RedisCache(settings.REDIS_URL)


@functools.cache
def counters() -> Counters:
    return MemoryCounters() if settings.LINKCARD_EMBEDDED else RedisCounters(settings.REDIS_URL)


@functools.cache
def wakeups() -> Wakeups:
    return MemoryWakeups() if settings.LINKCARD_EMBEDDED else RedisWakeups(settings.REDIS_URL)


@functools.cache
def queues() -> DomainQueues:
    limits = (
        settings.LINKCARD_SLOT_SECONDS,
        settings.LINKCARD_QUEUE_MEGABYTES * 2**20,
        settings.LINKCARD_FETCH_SECONDS * SLOW_SHARE,
    )
    if not settings.LINKCARD_EMBEDDED:
        return RedisQueues(settings.CELERY_BROKER_URL, *limits)
    in_process = MemoryQueues(*limits)
    for pool, threads in EMBEDDED_POOLS.items():
        in_process.announce(pool, "embedded", threads)
    return in_process


def celery_queue(name: str) -> str:
    """The Celery queue to use for `name`. The embedded size has one queue and one worker."""
    return EMBEDDED_QUEUE if settings.LINKCARD_EMBEDDED else name


def thread_pool(celery_queue: str) -> str:
    """The pool whose threads run a fetch. Embedded, a domain rule's queue has none of its own."""
    is_absent = settings.LINKCARD_EMBEDDED and celery_queue not in EMBEDDED_POOLS
    return "fetch" if is_absent else celery_queue

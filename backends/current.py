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
    if settings.LINKCARD_EMBEDDED:
        return MemoryQueues(settings.LINKCARD_SLOT_SECONDS)
    return RedisQueues(settings.CELERY_BROKER_URL, settings.LINKCARD_SLOT_SECONDS)


def celery_queue(name: str) -> str:
    """The Celery queue to use for `name`. The embedded size has one queue and one worker."""
    return EMBEDDED_QUEUE if settings.LINKCARD_EMBEDDED else name

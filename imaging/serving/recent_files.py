"""Reads stored files for the event loop, and keeps the most recently used in memory.

A file's name holds its content's digest, so what is kept is never outdated. Whether it may be
served is decided before it is read.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from cachetools import LRUCache
from django.conf import settings

from backends.outages import Unavailable
from imaging import storage
from imaging.storage import Variant

THREADS = 16  # Even a folder is read on a thread: a slow disk must not stall the event loop.
MAX_WAITING = 2000

File = tuple[str, str, Variant]  # With the image's key and digest.

_kept: LRUCache[File, bytes] = LRUCache(settings.LINKCARD_IMAGE_MEGABYTES * 2**20, getsizeof=len)
_reading: dict[File, asyncio.Future[bytes | None]] = {}
_threads = ThreadPoolExecutor(THREADS, thread_name_prefix="images")


async def read(file: File) -> bytes | None:
    """None if it is missing. Concurrent callers share one read. Raises `Unavailable`."""
    if file in _kept:
        return _kept[file]
    if file in _reading:
        return await asyncio.shield(_reading[file])
    if len(_reading) >= MAX_WAITING:
        raise Unavailable("The image storage is overloaded.")
    _reading[file] = asyncio.get_running_loop().run_in_executor(_threads, storage.read, *file)
    try:
        data = await _reading[file]
    finally:
        del _reading[file]
    if data and len(data) <= _kept.maxsize:
        _kept[file] = data
    return data

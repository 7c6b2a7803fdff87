"""Decodes untrusted bytes in child processes, which can be killed."""

import atexit
import os
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

if TYPE_CHECKING:
    from fetcher.sandbox.pool import Pool

T = TypeVar("T")

_lock = threading.Lock()
_pool: "Pool | None" = None


def run(
    function: Callable[..., T], *args: Any, domain: str, seconds: float = 2.0, pixels: bool = False
) -> T:
    """Call a pure, importable function in a child, with `seconds` of CPU time.

    Set `pixels` for work on a picture, which must leave a child free for page text.
    A FetchError from the function is re-raised. Any other failure raises one with UNREADABLE,
    or with BUSY if no child came free.
    """
    with _current_pool().borrow(domain, pixels) as child:
        return cast(T, child.call(function, args, seconds))


def start(*modules: str) -> None:
    """Start the children ahead of the first job, and have them import these modules."""
    _current_pool().start(modules)


def stop() -> None:
    """End the children. A later job starts new ones."""
    global _pool
    with _lock:
        pool, _pool = _pool, None
    if pool:
        pool.stop()


def _current_pool() -> "Pool":
    # Imported late: children load this package, and need neither Django nor the metrics.
    from django.conf import settings

    from fetcher.sandbox.pool import Pool

    global _pool
    with _lock:
        _pool = _pool or Pool(settings.LINKCARD_DECODERS)
        return _pool


def _forget_after_fork() -> None:
    """A forked process must neither talk to its parent's children nor keep them alive."""
    global _lock, _pool
    if _pool:
        _pool.disown()
    _lock, _pool = threading.Lock(), None


os.register_at_fork(after_in_child=_forget_after_fork)
atexit.register(stop)

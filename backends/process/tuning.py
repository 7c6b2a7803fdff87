"""Interpreter and operating system tuning for server and decoder processes."""

import ctypes
import gc
import os
import resource
import sys
from contextlib import suppress

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # From malloc.h.
KEPT_BYTES = 24 * 2**20


def allow_many_connections() -> None:
    """Raise the open-file limit: one popular link can bring more than the usual 1,024 waiters."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))


def ease_garbage_collection() -> None:
    """Freeze start-up objects and collect less often, since requests leave few cycles."""
    gc.freeze()
    gc.set_threshold(20_000)


def favour_throughput() -> None:
    """Use batch scheduling, so a woken thread does not preempt the one that holds the GIL."""
    with suppress(AttributeError, OSError):  # Linux only. Later threads and children inherit it.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def reuse_large_buffers() -> None:
    """Make glibc keep freed image buffers, so the next image does not fault every page back in."""
    with suppress(AttributeError, OSError):
        set_option = ctypes.CDLL(None).mallopt
        set_option(M_MMAP_THRESHOLD, KEPT_BYTES // 2)
        set_option(M_TRIM_THRESHOLD, KEPT_BYTES)


def favour_event_loop() -> None:
    """Shorten the GIL switch interval.

    After each system call, the event loop waits this long for a busy Django thread's GIL.
    """
    sys.setswitchinterval(0.001)

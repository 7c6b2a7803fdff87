"""Settings of the process itself, for the ones that serve or decode."""

import ctypes
import gc
import os
import resource
import sys
from contextlib import suppress

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # From malloc.h.
KEPT_BYTES = 24 * 2**20


def allow_many_connections() -> None:
    """The usual soft limit of 1,024 open files is fewer than one popular link brings waiters."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))


def ease_garbage_collection() -> None:
    """What start-up made is here to stay, and requests leave few cycles: look less, and at less."""
    gc.freeze()
    gc.set_threshold(20_000)


def favour_throughput() -> None:
    """A woken thread no longer pushes a running one off its core, only to wait for its GIL."""
    with suppress(AttributeError, OSError):  # Linux only. Later threads and children inherit it.
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))


def reuse_large_buffers() -> None:
    """glibc hands a freed picture back to the kernel, and the next one faults every page in."""
    with suppress(AttributeError, OSError):
        set_option = ctypes.CDLL(None).mallopt
        set_option(M_MMAP_THRESHOLD, KEPT_BYTES // 2)
        set_option(M_TRIM_THRESHOLD, KEPT_BYTES)


def favour_event_loop() -> None:
    """After each system call, the loop waits this long for a busy Django thread's GIL."""
    sys.setswitchinterval(0.001)

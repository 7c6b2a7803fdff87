"""Settings of the process itself, for the ones that serve."""

import gc
import resource
from contextlib import suppress


def allow_many_connections() -> None:
    """The usual soft limit of 1,024 open files is fewer than one popular link brings waiters."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65536)), hard))


def ease_garbage_collection() -> None:
    """What start-up made is here to stay, and requests leave few cycles: look less, and at less."""
    gc.freeze()
    gc.set_threshold(20_000)

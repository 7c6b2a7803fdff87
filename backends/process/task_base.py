"""The base class for tasks that run in a trusted worker."""

import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from celery import Task

from backends.db import database
from backends.outages import Unavailable

logger = logging.getLogger("backends.tasks")  # Its released name.

# Retries cover a short outage. After a long one, the lease expires and the fetch is requeued.
SAVE_RETRIES = 10
DRAIN_SECONDS = 30

_Task = Task[..., Any] if TYPE_CHECKING else Task


class TrustedTask(_Task):  # type: ignore[misc,valid-type]
    """Runs with a usable database connection, and retries `max_retries` times in an outage."""

    max_retries = 0  # Beat sends a periodic task again anyway.
    default_retry_delay = 2

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        try:
            with database.unit_of_work():
                return self.run(*args, **kwargs)
        except Unavailable as error:
            if self.request.retries < self.max_retries:
                raise self.retry(argsrepr="(…)") from None
            logger.warning("%s was dropped: %s", self.name, error)


def drain(one_batch: Callable[[], int]) -> None:
    """Call `one_batch` until it returns 0 or time is up. The next run does the rest."""
    deadline = time.monotonic() + DRAIN_SECONDS
    while one_batch() and time.monotonic() < deadline:
        pass

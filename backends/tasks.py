"""The base of every task that runs in a trusted worker."""

import logging
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from celery import Task

from backends import database
from backends.outages import Unavailable

logger = logging.getLogger(__name__)

SAVE_RETRIES = 10  # Saves a fetch from a short outage. After a long one, healing fetches again.
DRAIN_SECONDS = 30

_Task = Task[..., Any] if TYPE_CHECKING else Task


class TrustedTask(_Task):  # type: ignore[misc,valid-type]
    """Has a sound database connection. In an outage it is tried again `max_retries` times."""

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
    """Repeat a bounded batch until it finds nothing, or leave the rest to the next run."""
    deadline = time.monotonic() + DRAIN_SECONDS
    while one_batch() and time.monotonic() < deadline:
        pass

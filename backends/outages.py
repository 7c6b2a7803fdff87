"""A circuit breaker, so that callers fail fast while a service is down."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from prometheus_client import Counter

logger = logging.getLogger(__name__)

OUTAGES = Counter("linkcard_outages", "Times that a part was found to be down", ["part"])
PROBE_SECONDS = 0.5


class Unavailable(Exception):
    """A service that this work needs is down. The message names the service."""


class Breaker:
    """After one failure, rejects every call immediately until a background probe succeeds."""

    def __init__(
        self, part: str, probe: Callable[[], object], errors: tuple[type[Exception], ...]
    ) -> None:
        self.part = part
        self.is_down = False
        self._probe = probe
        self._errors = errors
        self._lock = threading.Lock()

    @contextmanager
    def guard(self) -> Iterator[None]:
        if self.is_down:
            raise Unavailable(f"The {self.part} is down.")
        try:
            yield
        except self._errors as error:
            self._trip(error)
            raise Unavailable(f"The {self.part} is down.") from error

    def _trip(self, error: Exception) -> None:
        with self._lock:
            if self.is_down:
                return
            self.is_down = True
        OUTAGES.labels(self.part).inc()
        logger.warning("The %s is down (%s).", self.part, type(error).__name__)
        threading.Thread(target=self._await_recovery, name="probe", daemon=True).start()

    def _await_recovery(self) -> None:
        while not self._probe_succeeds():
            time.sleep(PROBE_SECONDS)
        self.is_down = False
        logger.info("The %s is back.", self.part)

    def _probe_succeeds(self) -> bool:
        try:
            self._probe()
        except self._errors:
            return False
        return True

"""A background thread that works when it is woken, and now and then in case it was not."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django import db

from backends.process import background


class Wakeable:
    """Calls `function` after `wake`, and at least every `seconds`.

    Calls are `rest_seconds` apart, so that under load one call serves many wake-ups.
    """

    def __init__(
        self, function: Callable[[], object], *, seconds: float, rest_seconds: float
    ) -> None:
        self._function, self._seconds, self._rest_seconds = function, seconds, rest_seconds
        self._woken = threading.Event()

    def wake(self) -> None:
        self._woken.set()

    @contextmanager
    def running(self) -> Iterator[None]:
        stopped = threading.Event()
        name = self._function.__name__
        thread = threading.Thread(target=self._run, args=[stopped], name=name, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stopped.set()
            self.wake()
            thread.join(background.STOP_SECONDS)

    def _run(self, stopped: threading.Event) -> None:
        while not stopped.wait(self._rest_seconds):
            self._woken.wait(self._seconds)
            self._woken.clear()
            if not stopped.is_set():
                background.attempt(self._function)
        db.connections.close_all()

"""Sends a worker's results to be saved: at once when it is quiet, and in batches under load."""

import threading
import time

from fetcher.jobs import sending

PAUSE_SECONDS = 0.04  # Between two messages, and so the longest that a result waits.
MAX_BATCH = 16

Result = tuple[str, str]  # A `WorkerResponse` and its `FetchId`, as JSON.


class Outbox:
    """The thread that brings a batch's first result waits for the others, and sends them all.

    Its task runs until then, so a worker that drains leaves no result behind.
    """

    def __init__(self, task_for_one: str, task_for_many: str) -> None:
        self._task_for_one, self._task_for_many = task_for_one, task_for_many
        self._waiting: list[Result] = []
        self._next_at = 0.0
        self._lock = threading.Lock()

    def add(self, result: Result) -> None:
        with self._lock:
            batch = self._waiting
            batch.append(result)
            if len(batch) == MAX_BATCH:
                self._waiting = []
            if len(batch) > 1:
                return
            pause = self._next_at - time.monotonic()
        if pause > 0:
            time.sleep(pause)
        with self._lock:
            if self._waiting is batch:
                self._waiting = []
            self._next_at = time.monotonic() + PAUSE_SECONDS
        if len(batch) == 1:
            sending.send(self._task_for_one, *result)
        else:
            sending.send(self._task_for_many, batch)

"""The embedded size's Celery worker and beat, on threads of this process."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from celery import beat, current_app
from celery.worker import WorkController
from django.conf import settings

from backends import current
from backends.process.scheduler import MonotonicScheduler

# Started on demand. A fetch is saved on the thread that it was counted for; the rest run upkeep.
THREADS = sum(current.EMBEDDED_POOLS.values()) + 16
DRAIN_SECONDS = 6


@contextmanager
def workers() -> Iterator[None]:
    """Run the worker and beat during the block, if embedded. Otherwise they are processes."""
    if settings.LINKCARD_EMBEDDED:
        with worker(), _beat():
            yield
    else:
        yield


@contextmanager
def worker() -> Iterator[None]:
    controller: Any = WorkController(
        app=current_app,
        pool_cls="threads",
        concurrency=THREADS,
        queues=[current.EMBEDDED_QUEUE],
        prefetch_multiplier=0,  # A full prefetch window stalls the in-memory transport.
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    threading.Thread(target=controller.start, name="worker", daemon=True).start()
    try:
        yield
    finally:
        _await_running_fetches()


@contextmanager
def _beat() -> Iterator[None]:
    service: Any = beat.Service(current_app, max_interval=1, scheduler_cls=MonotonicScheduler)
    threading.Thread(target=service.start, name="beat", daemon=True).start()
    try:
        yield
    finally:
        service.stop()


def _await_running_fetches() -> None:
    """Let running fetches finish. Queued ones are lost, and requeued after the next start."""
    deadline = time.monotonic() + DRAIN_SECONDS
    while current.queues().backlog().running and time.monotonic() < deadline:
        time.sleep(0.02)

"""The Celery worker of the full size."""

import logging
import os
import random
import secrets
import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from celery import bootsteps, signals
from celery.apps.worker import Worker
from celery.worker import state
from django.conf import settings
from prometheus_client import Counter

from backends.outages import Unavailable
from backends.process import background
from backends.queues.redis import RedisQueues
from linkcard import heartbeat
from linkcard.celery import app

logger = logging.getLogger("settings.workers")  # Its released name.

TASKS = Counter("linkcard_tasks", "Finished Celery tasks", ["task", "state"])


def work(role: str, queues: list[str], threads: int, recycle_seconds: float | None) -> None:
    """Run a worker until a signal or its recycle time, and then until its running tasks end."""
    os.environ.setdefault("C_FORCE_ROOT", "1")  # Celery's root warning is about pickle; it is off.
    signals.task_postrun.connect(_count)
    app.steps["consumer"].add(_Heartbeat)
    worker: Any = _Worker(
        app=app,
        pool_cls="threads",
        concurrency=threads,
        queues=queues,
        hostname=f"{role}-{os.getpid()}",
        quiet=True,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
    )
    # Jitter, so that workers that started together do not all restart together.
    lifetime = recycle_seconds * random.uniform(0.75, 1.25) if recycle_seconds else float("inf")
    worker.recycle_at = time.monotonic() + lifetime
    worker.start()
    logger.info("The worker has stopped.")


@contextmanager
def offering_threads(pools: list[str], threads: int) -> Iterator[None]:
    """Tell the domain queues of this worker's threads, for as long as it takes tasks."""
    queues = RedisQueues(settings.CELERY_BROKER_URL, slot_seconds=0)  # It gives out no slots.
    worker = secrets.token_hex(8)

    def announce() -> None:
        with suppress(Unavailable):
            for pool in pools:
                queues.announce(pool, worker, threads)

    def announce_again() -> None:
        if heartbeat.is_steady() and state.should_stop is None:
            announce()

    announce()
    with background.repeating(announce_again, seconds=2):
        yield


class _Worker(Worker):
    def install_platform_tweaks(self, worker: Any) -> None:
        """Replace Celery's signal handlers, which write plain text among the log lines."""
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: _drain())


class _Heartbeat(bootsteps.StartStopStep):
    """A heartbeat on the consumer's loop. It stops if the loop is stuck or loses the broker."""

    def start(self, parent: Any) -> None:
        self._timer = parent.timer.call_repeatedly(1, self._tick, (parent.controller,))

    def stop(self, parent: Any) -> None:
        if timer := getattr(self, "_timer", None):
            timer.cancel()

    def _tick(self, worker: Any) -> None:
        heartbeat.note()
        if time.monotonic() > worker.recycle_at:
            logger.info("The worker has reached its age, and takes no more tasks.")
            _drain()


def _drain() -> None:
    state.should_stop = os.EX_OK  # type: ignore[assignment]


def _count(task: Any, state: str | None, **_: Any) -> None:
    TASKS.labels(task.name, (state or "unknown").lower()).inc()

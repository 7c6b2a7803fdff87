"""Background services of a trusted process. Apps register theirs in `AppConfig.ready`."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager

from django import db

from backends.db import database
from backends.outages import Unavailable
from backends.process import tuning

logger = logging.getLogger("backends.background")  # Its released name.

STOP_SECONDS = 10

Service = Callable[[], AbstractContextManager[object]]

_services: list[Service] = []


def register(service: Service) -> None:
    _services.append(service)


@contextmanager
def running() -> Iterator[None]:
    """Run every registered service for the duration of the block."""
    with ExitStack() as started:
        for service in _services:
            started.enter_context(service())
        tuning.ease_garbage_collection()
        yield


@contextmanager
def repeating(
    function: Callable[[], object], *, seconds: float, and_at_exit: bool = False
) -> Iterator[None]:
    """Call `function` every `seconds` on its own thread until the block ends, even if it fails."""
    stopped = threading.Event()

    def repeat() -> None:
        while not stopped.wait(seconds):
            attempt(function)
        if and_at_exit:
            attempt(function)
        db.connections.close_all()

    thread = threading.Thread(target=repeat, name=function.__name__, daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(STOP_SECONDS)


def attempt(function: Callable[[], object]) -> None:
    """Call `function` with a usable database connection, and log errors instead of raising."""
    try:
        with database.unit_of_work():
            function()
    except Unavailable as error:
        logger.warning("%s has to wait: %s", function.__name__, error)
    except Exception:
        logger.exception("%s failed.", function.__name__)

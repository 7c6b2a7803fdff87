"""Database connections for long-lived threads, and detection of a frozen database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django import db

from backends.db.errors import outage_of
from backends.outages import Unavailable

# A frozen server accepts queries and never answers, so only a timeout can detect it.
MAX_SILENCE_SECONDS = 4

OUTAGE_ERRORS = (Unavailable, db.OperationalError, db.InterfaceError)

_last_answer: float | None = None


@contextmanager
def unit_of_work() -> Iterator[None]:
    """Replace a broken connection, as Django does per request. Outages raise `Unavailable`."""
    db.close_old_connections()
    try:
        yield
    except (db.OperationalError, db.InterfaceError) as error:
        raise outage_of(error) from error


def note_answer() -> None:
    """Record that the database answered. Its caller must poll at least once a second."""
    global _last_answer
    _last_answer = time.monotonic()


def is_silent() -> bool:
    """Whether the database has not answered for `MAX_SILENCE_SECONDS`."""
    return _last_answer is not None and time.monotonic() - _last_answer > MAX_SILENCE_SECONDS

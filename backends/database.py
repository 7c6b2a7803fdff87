"""Using the database from long-lived threads, and knowing when it has stopped answering."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django import db

from backends.outages import Unavailable

# A frozen server accepts queries and never answers, so silence is the only sign of it.
MAX_SILENCE_SECONDS = 4

OUTAGE_ERRORS = (Unavailable, db.OperationalError, db.InterfaceError)

_last_answer: float | None = None


@contextmanager
def unit_of_work() -> Iterator[None]:
    """What Django does around a request: replace the thread's connection if it has broken."""
    db.close_old_connections()
    try:
        yield
    except (db.OperationalError, db.InterfaceError) as error:
        raise Unavailable("The database is down.") from error


def note_answer() -> None:
    """Called by whatever queries the database at least once a second."""
    global _last_answer
    _last_answer = time.monotonic()


def is_silent() -> bool:
    return _last_answer is not None and time.monotonic() - _last_answer > MAX_SILENCE_SECONDS

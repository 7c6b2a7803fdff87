"""Database connections for long-lived threads."""

from collections.abc import Iterator
from contextlib import contextmanager

from django import db

from backends.db.errors import outage_of
from backends.outages import Unavailable

OUTAGE_ERRORS = (Unavailable, db.OperationalError, db.InterfaceError)


@contextmanager
def unit_of_work() -> Iterator[None]:
    """Replace a broken connection, as Django does per request. Outages raise `Unavailable`."""
    db.close_old_connections()
    try:
        yield
    except (db.OperationalError, db.InterfaceError) as error:
        raise outage_of(error) from error

"""Names the cause of a database error, on either database."""

import sqlite3
from pathlib import Path

from django import db
from django.conf import settings

from backends import disks
from backends.outages import Unavailable
from backends.shares import DROPPED

QUERY_CANCELED, DISK_FULL = "57014", "53100"  # PostgreSQL's codes.
# The table takes about a megabyte, and is gone when its connection closes.
WRITE_PROBE = "CREATE TEMPORARY TABLE probe AS SELECT generate_series(1, 30000)"

_TIMEOUTS = DROPPED.labels("slow_query")


class QueryTimeout(Unavailable):
    """A query was interrupted at its time limit."""


def outage_of(error: Exception) -> Unavailable:
    """What to tell the caller about one of `OUTAGE_ERRORS`."""
    if isinstance(error, Unavailable):
        return error
    if _code_of(error) in (QUERY_CANCELED, sqlite3.SQLITE_INTERRUPT):
        _TIMEOUTS.inc()
        return QueryTimeout("The query took too long. Ask for less, or search for a longer word.")
    return disk.refusal() if is_disk_full(error) else Unavailable("The database is down.")


def is_disk_full(error: Exception) -> bool:
    # SQLite reports a plain I/O error if what cannot grow is its shared-memory file.
    return _code_of(error) in (DISK_FULL, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE)


def _code_of(error: Exception) -> object:
    cause = error.__cause__  # The driver's own error.
    return getattr(cause, "sqlstate", None) or getattr(cause, "sqlite_errorcode", None)


def _folder() -> Path | None:
    return settings.LINKCARD_DATA_DIR if settings.LINKCARD_EMBEDDED else None


def _has_room() -> bool:
    if folder := _folder():
        return disks.takes_a_file(folder)
    connection = db.connections.create_connection("default")
    try:
        connection.cursor().execute(WRITE_PROBE)
    except db.Error as error:
        return not is_disk_full(error)
    finally:
        connection.close()
    return True


disk = disks.Disk("database", _has_room, _folder)

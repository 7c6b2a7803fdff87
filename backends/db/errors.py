"""Names the cause of a database error, on either database."""

import sqlite3

from backends.outages import Unavailable

QUERY_CANCELED = "57014"


class QueryTimeout(Unavailable):
    """A query was interrupted at its time limit."""


def outage_of(error: Exception) -> Unavailable:
    """What to tell the caller about one of `OUTAGE_ERRORS`."""
    if isinstance(error, Unavailable):
        return error
    driver_error = error.__cause__
    code = getattr(driver_error, "sqlstate", None) or getattr(driver_error, "sqlite_errorcode", 0)
    if code in (QUERY_CANCELED, sqlite3.SQLITE_INTERRUPT):
        return QueryTimeout("The query took too long. Ask for less, or search for a longer word.")
    return Unavailable("The database is down.")

"""Time limits on a web request's SELECTs. Writes, tasks and commands have none.

One thread interrupts overdue queries, which works alike on both databases and, unlike
`statement_timeout`, lets a limit be lowered while its query runs.
"""

import functools
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import psycopg
from django import db

CHECK_SECONDS = 0.1
CANCEL_SECONDS = 1

_active: set["QueryLimit"] = set()
_any_active = threading.Event()


class QueryLimit:
    """How long each query of one request may run. Any thread may change `seconds`."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._running: tuple[Any, float] | None = None  # The driver's connection, and since when.
        self._lock = threading.Lock()  # So that an interrupt cannot hit the next statement.

    @contextmanager
    def applied(self) -> Iterator[None]:
        """Limit the queries of this thread. An overdue one raises `OperationalError`."""
        _start_watchdog()
        _active.add(self)
        _any_active.set()
        try:
            with db.connection.execute_wrapper(self._execute):
                yield
        finally:
            self._note(None)
            _active.discard(self)

    def enforce(self) -> None:
        with self._lock:
            if self._running and time.monotonic() - self._running[1] > self.seconds:
                _interrupt(self._running[0])
                self._running = None

    def _execute(
        self, execute: Callable[..., Any], sql: str, params: Any, many: bool, context: Any
    ) -> Any:
        connection = context["connection"]
        is_query = sql.lstrip("( \n").startswith("SELECT")
        self._note((connection.connection, time.monotonic()) if is_query else None)
        try:
            return execute(sql, params, many, context)
        finally:
            if connection.vendor != "sqlite":  # SQLite goes on working while rows are fetched.
                self._note(None)

    def _note(self, running: tuple[Any, float] | None) -> None:
        with self._lock:
            self._running = running


def _interrupt(connection: Any) -> None:
    with suppress(psycopg.Error, sqlite3.Error):
        if isinstance(connection, psycopg.Connection):
            connection.cancel_safe(timeout=CANCEL_SECONDS)
        else:
            connection.interrupt()


@functools.cache
def _start_watchdog() -> None:
    threading.Thread(target=_watch, name="query-limits", daemon=True).start()


def _watch() -> None:
    while _any_active.wait():
        _any_active.clear()
        while _active:
            time.sleep(CHECK_SECONDS)
            for limit in _active.copy():
                limit.enforce()

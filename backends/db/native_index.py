"""The base of indexes that PostgreSQL has built in, and that SQLite keeps in a table by triggers.

They are made after the migrations, not by one, because SQLite drops its triggers whenever a
migration rebuilds the table.
"""

import logging
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from django import db
from django.db import connection

logger = logging.getLogger("backends.db.text_index")


class NativeIndex(ABC):
    def __init__(self, name: str, table: str) -> None:
        self.name = name
        self._table = table

    def exists(self) -> bool:
        if connection.vendor == "postgresql":
            valid = "SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(%s) AND indisvalid"
            return bool(run(valid, self.name))
        return bool(run("SELECT 1 FROM sqlite_master WHERE name = %s", f"{self.name}_update"))

    def ensure(self, **signal: object) -> None:
        """Build the index unless it exists. A receiver of `post_migrate`."""
        if self.exists() or self._table not in connection.introspection.table_names():
            return
        try:
            self.drop()  # What an interrupted build or a rebuilt table has left.
            if connection.vendor == "postgresql":
                self._build_on_postgresql()
            else:
                self._build_on_sqlite()
        except db.DatabaseError as error:  # No right to add pg_trgm, or SQLite before 3.34.
            logger.warning("Searches of %s have no index: %s", self._table, error)

    def drop(self) -> None:
        if connection.vendor == "postgresql":
            run(f"DROP INDEX CONCURRENTLY IF EXISTS {self.name}")
            return
        for event in ("update", "insert", "delete"):
            run(f"DROP TRIGGER IF EXISTS {self.name}_{event}")
        run(f"DROP TABLE IF EXISTS {self.name}")

    @abstractmethod
    def _build_on_postgresql(self) -> None: ...

    @abstractmethod
    def _build_on_sqlite(self) -> None: ...

    def _add_triggers(self, columns: Sequence[str], add: str, remove: str) -> None:
        """Run the statements that add the `new` row to the index, and remove the `old` one."""
        for suffix, event, steps in (
            ("insert", "INSERT", add),
            ("delete", "DELETE", remove),
            ("update", f"UPDATE OF {', '.join(columns)}", remove + add),
        ):
            trigger = f"{self.name}_{suffix} AFTER {event} ON {self._table}"
            run(f"CREATE TRIGGER {trigger} BEGIN {steps} END")


def run(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []

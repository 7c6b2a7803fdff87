"""A trigram index over text columns, which finds any part of a word on both databases.

It is made after the migrations, not by one, because SQLite drops its triggers whenever a
migration rebuilds the table. Without it a search gives the same rows, only slowly.
"""

import logging
from collections.abc import Sequence
from typing import Any

from django import db
from django.db import connection, transaction
from django.db.models import F, Func, Q, TextField
from django.db.models.lookups import Contains, Regex

from backends.db import lookups

logger = logging.getLogger(__name__)

MOST_CANDIDATES = 5000  # With more, SQLite fills a page sooner by reading the rows in order.
MOST_TRIGRAMS = 40
JOINER = " || E'\\n' || "


class _ILike(Contains):
    """PostgreSQL's ILIKE. Django's `icontains` applies UPPER, which hides the indexed text."""

    def get_rhs_op(self, connection: Any, rhs: str) -> str:
        return f"ILIKE {rhs}"


class TextIndex:
    """The table needs an integer `id`, and the columns must not be null."""

    def __init__(self, table: str, columns: Sequence[str]) -> None:
        self.name = f"{table}_text"
        self._table = table
        self._columns = columns

    def containing(self, *spellings: str) -> Q:
        """The rows that have one of these spellings, in any case, in one of the columns."""
        if connection.vendor == "postgresql":
            return Q(*map(self._joined_contains, spellings), _connector=Q.OR)
        each = [(f"{column}__icontains", text) for column in self._columns for text in spellings]
        found, candidates = Q(*each, _connector=Q.OR), self._candidates(spellings)
        return found if candidates is None else Q(pk__in=candidates) & found

    def exists(self) -> bool:
        if connection.vendor == "postgresql":
            valid = "SELECT 1 FROM pg_index WHERE indexrelid = to_regclass(%s) AND indisvalid"
            return bool(_run(valid, self.name))
        return bool(_run("SELECT 1 FROM sqlite_master WHERE name = %s", f"{self.name}_update"))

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
            _run(f"DROP INDEX CONCURRENTLY IF EXISTS {self.name}")
            return
        for event in ("update", "insert", "delete"):
            _run(f"DROP TRIGGER IF EXISTS {self.name}_{event}")
        _run(f"DROP TABLE IF EXISTS {self.name}")

    def _joined_contains(self, text: str) -> Contains | Regex:
        columns = map(F, self._columns)
        joined = Func(
            *columns, template="(%(expressions)s)", arg_joiner=JOINER, output_field=TextField()
        )
        pattern = lookups.any_case_pattern(text)
        return Regex(joined, pattern) if pattern else _ILike(joined, text)

    def _candidates(self, spellings: Sequence[str]) -> list[int] | None:
        """The ids of the rows with all trigrams of a spelling. None if the index is no help."""
        if min(map(len, spellings)) < 3 or not self.exists():
            return None
        query = " OR ".join(f"({_all_trigrams(text)})" for text in spellings)
        sql = f"SELECT rowid FROM {self.name} WHERE {self.name} MATCH %s LIMIT %s"
        rows = _run(sql, query, MOST_CANDIDATES + 1)
        return [row_id for (row_id,) in rows] if len(rows) <= MOST_CANDIDATES else None

    def _build_on_postgresql(self) -> None:
        _run("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        joined = f"({JOINER.join(self._columns)}) gin_trgm_ops"
        _run(f"CREATE INDEX CONCURRENTLY {self.name} ON {self._table} USING gin ({joined})")
        _run(f"ANALYZE {self._table}")

    @transaction.atomic
    def _build_on_sqlite(self) -> None:
        name, columns = self.name, ", ".join(self._columns)
        old, new = (", ".join(f"{row}.{c}" for c in self._columns) for row in ("old", "new"))
        add = f"INSERT INTO {name} (rowid, {columns}) VALUES (new.id, {new});"
        remove = f"INSERT INTO {name} ({name}, rowid, {columns}) VALUES ('delete', old.id, {old});"
        _run(
            f"CREATE VIRTUAL TABLE {name} USING fts5({columns}, content={self._table}, "
            "content_rowid=id, tokenize=trigram, detail=none, columnsize=0)"
        )
        _run(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")
        for suffix, event, steps in (
            ("insert", "INSERT", add),
            ("delete", "DELETE", remove),
            ("update", f"UPDATE OF {columns}", remove + add),
        ):
            _run(f"CREATE TRIGGER {name}_{suffix} AFTER {event} ON {self._table} BEGIN {steps} END")


def _all_trigrams(text: str) -> str:
    """An FTS5 query. The text is quoted, so none of it is read as an operator."""
    trigrams = list(dict.fromkeys(text[start : start + 3] for start in range(len(text) - 2)))
    quoted = (trigram.replace('"', '""') for trigram in trigrams[-MOST_TRIGRAMS:])
    return " AND ".join(f'"{trigram}"' for trigram in quoted)


def _run(sql: str, *values: Any) -> list[Any]:
    with connection.cursor() as cursor:
        cursor.execute(sql, values or None)
        return cursor.fetchall() if cursor.description else []

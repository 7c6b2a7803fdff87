"""A trigram index over text columns, which finds any part of a word on both databases.

Without it a search gives the same rows, only slowly.
"""

from collections.abc import Sequence
from typing import Any

from django.db import connection, transaction
from django.db.models import F, Func, Q, TextField
from django.db.models.lookups import Contains, Regex

from backends.db import lookups
from backends.db.native_index import NativeIndex, run

MOST_CANDIDATES = 5000  # With more, SQLite fills a page sooner by reading the rows in order.
MOST_TRIGRAMS = 40
JOINER = " || E'\\n' || "


class _ILike(Contains):
    """PostgreSQL's ILIKE. Django's `icontains` applies UPPER, which hides the indexed text."""

    def get_rhs_op(self, connection: Any, rhs: str) -> str:
        return f"ILIKE {rhs}"


class TextIndex(NativeIndex):
    """The table needs an integer `id`, and the columns must not be null."""

    def __init__(self, table: str, columns: Sequence[str]) -> None:
        super().__init__(f"{table}_text", table)
        self._columns = columns

    def containing(self, *spellings: str) -> Q:
        """The rows that have one of these spellings, in any case, in one of the columns."""
        if connection.vendor == "postgresql":
            return Q(*map(self._joined_contains, spellings), _connector=Q.OR)
        each = [(f"{column}__icontains", text) for column in self._columns for text in spellings]
        found, candidates = Q(*each, _connector=Q.OR), self._candidates(spellings)
        return found if candidates is None else Q(pk__in=candidates) & found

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
        rows = run(sql, query, MOST_CANDIDATES + 1)
        return [row_id for (row_id,) in rows] if len(rows) <= MOST_CANDIDATES else None

    def _build_on_postgresql(self) -> None:
        run("CREATE EXTENSION IF NOT EXISTS pg_trgm")
        joined = f"({JOINER.join(self._columns)}) gin_trgm_ops"
        run(f"CREATE INDEX CONCURRENTLY {self.name} ON {self._table} USING gin ({joined})")
        run(f"ANALYZE {self._table}")

    @transaction.atomic
    def _build_on_sqlite(self) -> None:
        name, columns = self.name, ", ".join(self._columns)
        old, new = (", ".join(f"{row}.{c}" for c in self._columns) for row in ("old", "new"))
        add = f"INSERT INTO {name} (rowid, {columns}) VALUES (new.id, {new});"
        remove = f"INSERT INTO {name} ({name}, rowid, {columns}) VALUES ('delete', old.id, {old});"
        run(
            f"CREATE VIRTUAL TABLE {name} USING fts5({columns}, content={self._table}, "
            "content_rowid=id, tokenize=trigram, detail=none, columnsize=0)"
        )
        run(f"INSERT INTO {name} ({name}) VALUES ('rebuild')")
        self._add_triggers(self._columns, add, remove)


def _all_trigrams(text: str) -> str:
    """An FTS5 query. The text is quoted, so none of it is read as an operator."""
    trigrams = list(dict.fromkeys(text[start : start + 3] for start in range(len(text) - 2)))
    quoted = (trigram.replace('"', '""') for trigram in trigrams[-MOST_TRIGRAMS:])
    return " AND ".join(f'"{trigram}"' for trigram in quoted)

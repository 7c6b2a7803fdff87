"""An inverted index over a column `terms`, a JSON list of distinct strings, on both databases.

It is written by the row's own statement, and a row with an empty list takes no room in it.
"""

import json
from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

from django.db import connection, models, transaction
from django.db.models import QuerySet

from backends.batches import batched
from backends.db.native_index import NativeIndex, run

M = TypeVar("M", bound=models.Model)

UNFILLED = "?"  # The only term of a row that was stored without its own. `fill` replaces it.
FILL_BATCH = 500


def unfilled() -> list[str]:
    return [UNFILLED]


def terms_field() -> Any:
    return models.JSONField(default=unfilled, db_default=unfilled(), editable=False)


class TermIndex(NativeIndex):
    def __init__(self, table: str, key: str) -> None:
        """`key` is the column of the table's primary key."""
        super().__init__(f"{table}_terms", table)
        self._key = key

    def keys(self, terms: Collection[str], most: int | None = None) -> list[Any]:
        """The primary keys of the rows that have any of the terms."""
        if connection.vendor == "postgresql":
            # Materialised, or with a limit the planner may bet on an early hit in a table scan.
            rows = f"SELECT {self._key} FROM {self._table} WHERE terms <> '[]' AND terms ?| %s"
            sql = f"WITH found AS MATERIALIZED ({rows}) SELECT * FROM found LIMIT %s"
            found = run(sql, list(terms), most)
        else:
            wanted = "SELECT value FROM json_each(%s)"
            sql = f"SELECT DISTINCT owner FROM {self.name} WHERE term IN ({wanted}) LIMIT %s"
            found = run(sql, json.dumps(list(terms)), most or -1)
        return [key for (key,) in found]

    def candidates(self, rows: QuerySet[M], terms: Collection[str]) -> Iterator[M]:
        """The rows that have any of the terms, and those whose terms are not filled in yet."""
        for keys in batched(self.keys([*terms, UNFILLED])):
            yield from rows.filter(pk__in=keys)

    @transaction.atomic
    def fill(self, rows: QuerySet[M], terms_of: Callable[[M], list[str]]) -> int:
        """Give one batch of rows their terms. Returns its size."""
        batch = list(rows.filter(pk__in=self.keys([UNFILLED], FILL_BATCH)))
        for row in batch:
            rows.filter(pk=row.pk, terms=unfilled()).update(terms=terms_of(row))
        return len(batch)

    def _build_on_postgresql(self) -> None:
        # With fastupdate, every search would also read a list of up to 4 MB of recent rows.
        method = "USING gin (terms) WITH (fastupdate = off) WHERE terms <> '[]'"
        run(f"CREATE INDEX CONCURRENTLY {self.name} ON {self._table} {method}")

    @transaction.atomic
    def _build_on_sqlite(self) -> None:
        name, key = self.name, self._key
        run(f"CREATE TABLE {name} (term TEXT, owner, PRIMARY KEY (term, owner)) WITHOUT ROWID")
        run(f"INSERT INTO {name} SELECT value, t.{key} FROM {self._table} t, json_each(t.terms)")
        self._add_triggers(
            ["terms", key],
            add=f"INSERT INTO {name} SELECT value, new.{key} FROM json_each(new.terms);",
            remove=f"DELETE FROM {name} WHERE owner = old.{key} "
            "AND term IN (SELECT value FROM json_each(old.terms));",
        )

"""Passes many rows in a few parameters, which costs a tenth of binding every value."""

from collections.abc import Iterable, Sequence
from operator import attrgetter, itemgetter
from typing import Any

import msgspec
from django.db import connection, models


def select(**types: str) -> str:
    """Return SQL that expands one `parameter` into rows.

    `types` gives the columns in order, each with its PostgreSQL type.
    """
    if connection.vendor == "postgresql":
        source, value = "jsonb_array_elements(%s::jsonb)", "(value ->> {place})::{type}"
    else:
        source, value = "json_each(%s)", "json_extract(value, '$[{place}]')"
    columns = (
        f"{value.format(place=place, type=types[name])} AS {name}"
        for place, name in enumerate(types)
    )
    return f"SELECT {', '.join(columns)} FROM {source}"


def parameter(rows: Iterable[Sequence[Any]]) -> str:
    """Encode rows as the JSON parameter that `select` expands."""
    return msgspec.json.encode(list(rows)).decode()


def run(sql: str, rows: Iterable[Sequence[Any]], *leading: Any, **types: str) -> list[Any]:
    """Execute SQL in which `{rows}` selects these rows, and return its result if it has one.

    `leading` are the parameters that come before `{rows}`. Without rows, nothing is executed.
    PostgreSQL gets an array for each column, which it reads in half the time that JSON takes.
    """
    if not (rows := list(rows)):
        return []
    if connection.vendor == "postgresql":
        # The subquery hides the length from the planner, which would scan a table to join it.
        columns = (f"unnest((SELECT %s::{types[name]}[])) AS {name}" for name in types)
        source = f"SELECT {', '.join(columns)}"
        values = [_array(list(map(itemgetter(place), rows))) for place in range(len(types))]
    else:
        source, values = select(**types), [parameter(rows)]
    with connection.cursor() as cursor:
        cursor.execute(sql.format(rows=source), [*leading, *values])
        return list(cursor.fetchall()) if cursor.description else []


def insert(rows: Sequence[models.Model], *, or_update: Sequence[str] = ()) -> None:
    """Like `bulk_create` for fields with plain values, but does not set primary keys.

    With `or_update`, the rows already exist and the named columns are overwritten.
    """
    if not rows:
        return
    table = rows[0]._meta
    fields = [field for field in table.concrete_fields if or_update or not field.primary_key]
    types = {field.attname: str(field.rel_db_type(connection)) for field in fields}
    # SQLite needs the WHERE to tell an upsert from a join.
    sql = f"INSERT INTO {table.db_table} ({', '.join(types)}) {select(**types)} WHERE true"
    if or_update:
        changes = ", ".join(f"{name} = excluded.{name}" for name in or_update)
        sql += f" ON CONFLICT ({table.pk.column}) DO UPDATE SET {changes}"
    values = [list(each) for each in map(attrgetter(*types), rows)]
    adapt = connection.ops.adapt_datetimefield_value
    for place, field in enumerate(fields):
        if isinstance(field, models.DateTimeField):
            for each in values:
                each[place] = adapt(each[place])
    with connection.cursor() as cursor:
        cursor.execute(sql, [parameter(values)])


def _array(values: list[Any]) -> str | list[Any]:
    """JSON without escapes is an array literal but for its brackets, and far quicker to make."""
    encoded = msgspec.json.encode(values).decode()
    return values if "\\" in encoded else f"{{{encoded[1:-1]}}}"

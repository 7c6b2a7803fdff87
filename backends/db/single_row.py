"""Reads and writes a single row by key, with cached SQL.

A new card takes four such statements, and the ORM spends longer compiling each of them than the
database spends running it. Values are still converted by the model's fields.
"""

import functools
import threading
from collections.abc import Sequence
from types import NoneType
from typing import Any, TypeVar

import psycopg
from django import db
from django.db import models

M = TypeVar("M", bound=models.Model)

Connection = Any  # Django's wrapper, whose type differs by database.

PLAIN_TYPES: dict[type, tuple[type, ...]] = {
    models.CharField: (str,),
    models.TextField: (str,),
    models.BooleanField: (bool,),
    models.FloatField: (float,),
}

_cursors = threading.local()  # By statement.


def select(model: type[M], key: str) -> M | None:
    return next(iter(select_all(model, [key])), None)


def select_all(model: type[M], keys: Sequence[str]) -> list[M]:
    """The rows that exist, of a few keys. Each number of keys is a statement of its own."""
    connection = db.connections["default"]
    rows = _execute(connection, _select_sql(model, len(keys)), keys).fetchall()
    return [_instance(connection, model, list(row)) for row in rows]


def insert(row: models.Model, **stored: Any) -> bool:
    """Insert the row. Returns False if its key, or another unique value, already exists.

    `stored` gives the columns whose values differ from the row's attributes.
    """
    connection, model = db.connections["default"], type(row)
    fields = {name: getattr(row, name) for name in _names(model)} | stored
    values = _db_values(connection, model, fields)
    if not _execute(connection, _insert_sql(model), values).rowcount:
        return False
    row._state.adding, row._state.db = False, "default"
    return True


def upsert(row: models.Model, update_fields: Sequence[str]) -> None:
    """Insert the row, or if its key exists, overwrite these fields."""
    connection, model = db.connections["default"], type(row)
    values = _db_values(connection, model, {name: getattr(row, name) for name in _names(model)})
    _execute(connection, _insert_sql(model, tuple(update_fields)), values)


def update(model: type[models.Model], key: str, version: int, fields: dict[str, Any]) -> bool:
    """Update the row if it exists and has this version. Returns whether it did."""
    connection = db.connections["default"]
    values = [*_db_values(connection, model, fields), key, version]
    return bool(_execute(connection, _update_sql(model, tuple(fields)), values).rowcount)


def keys_with(model: type[models.Model], column: str, text: str) -> list[Any]:
    """The primary keys of the rows with this text, by an index that leaves out blank ones."""
    rows = f'SELECT "{model._meta.pk.column}" FROM "{model._meta.db_table}"'
    sql = f"""{rows} WHERE "{column}" = %s AND "{column}" > ''"""
    return [key for (key,) in _execute(db.connections["default"], sql, [text]).fetchall()]


def _instance(connection: Connection, model: type[M], values: list[Any]) -> M:
    for index, converter, column in _converters(model):
        values[index] = converter(values[index], column, connection)
    return model.from_db("default", _names(model), values)


def _execute(connection: Connection, sql: str, values: Sequence[object]) -> Any:
    if connection.vendor != "postgresql":
        cursor = connection.cursor()
        cursor.execute(sql, values)
        return cursor
    was_open = connection.connection is not None
    try:
        return _execute_prepared(connection, sql, values)
    except (db.OperationalError, db.InterfaceError):
        if connection.in_atomic_block or not was_open:
            raise
    # Reconnect and retry once, which is cheaper than a health check before every use. It is safe
    # because none of these statements does more when it is run twice.
    connection.close()
    return _execute_prepared(connection, sql, values)


def _execute_prepared(connection: Connection, sql: str, values: Sequence[object]) -> Any:
    if connection.connection is None:
        connection.ensure_connection()
    with connection.wrap_database_errors:
        return _cursor_for(sql, connection.connection).execute(sql, values)


def _cursor_for(sql: str, connection: psycopg.Connection[Any]) -> psycopg.Cursor[Any]:
    """A cursor that runs the same statement again has its values' adapters at hand."""
    cursors = vars(_cursors)
    if sql not in cursors or cursors[sql].connection is not connection:
        cursors[sql] = psycopg.Cursor(connection)
    cursor: psycopg.Cursor[Any] = cursors[sql]
    return cursor


def _db_values(
    connection: Connection, model: type[models.Model], fields: dict[str, Any]
) -> list[Any]:
    by_name, plain = _fields(model), _plain_types(model)
    return [
        value if type(value) in plain[name] else by_name[name].get_db_prep_save(value, connection)
        for name, value in fields.items()
    ]


@functools.cache
def _plain_types(model: type[models.Model]) -> dict[str, tuple[type, ...]]:
    """For each field, the types of value that it would pass to the database unchanged."""
    fields = _fields(model).items()
    return {name: (NoneType, *PLAIN_TYPES.get(type(field), ())) for name, field in fields}


@functools.cache
def _fields(model: type[models.Model]) -> dict[str, Any]:
    """All but an automatic id, which the database fills in."""
    fields = model._meta.concrete_fields
    return {field.attname: field for field in fields if field is not model._meta.auto_field}


@functools.cache
def _names(model: type[models.Model]) -> list[str]:
    return list(_fields(model))


@functools.cache
def _converters(model: type[models.Model]) -> list[tuple[int, Any, Any]]:
    connection: Connection = db.connections["default"]
    columns = [field.cached_col for field in _fields(model).values()]
    return [
        (index, converter, column)
        for index, column in enumerate(columns)
        for converter in connection.ops.get_db_converters(column)
        + column.get_db_converters(connection)
    ]


@functools.lru_cache(maxsize=64)
def _select_sql(model: type[models.Model], keys: int) -> str:
    slots = ", ".join(["%s"] * keys)
    return f'SELECT {_columns(model)} FROM "{model._meta.db_table}" WHERE "key" IN ({slots})'


@functools.cache
def _insert_sql(model: type[models.Model], or_update: tuple[str, ...] = ()) -> str:
    slots = ", ".join(["%s"] * len(_names(model)))
    table = model._meta.db_table
    changes = ", ".join(f'"{name}" = excluded."{name}"' for name in or_update)
    action = f'("key") DO UPDATE SET {changes}' if changes else "DO NOTHING"
    return f'INSERT INTO "{table}" ({_columns(model)}) VALUES ({slots}) ON CONFLICT {action}'


@functools.cache
def _update_sql(model: type[models.Model], names: tuple[str, ...]) -> str:
    changes = ", ".join(f'"{_fields(model)[name].column}" = %s' for name in names)
    return f'UPDATE "{model._meta.db_table}" SET {changes} WHERE "key" = %s AND "version" = %s'


def _columns(model: type[models.Model]) -> str:
    return ", ".join(f'"{field.column}"' for field in _fields(model).values())

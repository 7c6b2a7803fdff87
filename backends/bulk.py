"""Many rows as one query parameter, which costs a tenth of binding each of their values."""

from collections.abc import Iterable, Sequence
from typing import Any

import msgspec
from django.db import connection


def select(**types: str) -> str:
    """SQL for the rows of one `parameter`. Columns are named in order, with PostgreSQL's types."""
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
    return msgspec.json.encode(list(rows)).decode()

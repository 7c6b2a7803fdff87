"""Helpers for working in batches of bounded size."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

from django.db.models import QuerySet

T = TypeVar("T")


def batched(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """Like `itertools.batched`, which needs Python 3.12."""
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, size)):
        yield batch


def delete_some(rows: QuerySet[Any], at_most: int) -> int:
    """Delete up to `at_most` rows and return the count. Django cannot delete a slice."""
    return rows.filter(pk__in=rows.values("pk")[:at_most]).delete()[0]

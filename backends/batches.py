import itertools
from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


def batched(items: Iterable[T], size: int = 500) -> Iterator[list[T]]:
    """`itertools.batched` needs Python 3.12."""
    remaining = iter(items)
    while batch := list(itertools.islice(remaining, size)):
        yield batch

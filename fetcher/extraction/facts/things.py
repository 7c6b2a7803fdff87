"""One view of a schema.org thing, whether JSON-LD or microdata describes it."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from fetcher.extraction.document.json_ld import Node

_MAX_VALUES = 100
_COUNT = re.compile(
    r"\(?([0-9]{1,3}(?:[,. \xa0\u202f][0-9]{3}){1,2}|[0-9]{1,9})(?:\.0)?(?!\w|[.,]\d)"
)


class Thing(NamedTuple):
    node: Node
    source: str
    by_id: Mapping[str, Node] = {}  # The page's nodes, for following references.

    @property
    def types(self) -> list[str]:
        return types_of(self.node)

    def values(self, *keys: str) -> list[Any]:
        found: list[Any] = []
        for key in keys:
            if (value := self.node.get(key)) is not None:
                found += value[:_MAX_VALUES] if isinstance(value, list) else [value]
        return found

    def parts(self, *keys: str) -> Iterator["Thing"]:
        """The things that these properties hold or refer to."""
        for value in self.values(*keys):
            if isinstance(value, list) and value:  # A list that was wrapped twice.
                value = value[0]
            if isinstance(value, dict):
                yield Thing(self._resolved(value), self.source, self.by_id)

    def texts(self, *keys: str) -> Iterator[str]:
        """The values of these properties that are not blank, with numbers as text."""
        for value in self.values(*keys):
            if isinstance(value, dict):
                value = value.get("@value") or value.get("@id")
            if type(value) in (str, int, float) and (text := str(value)[:2500].strip()):
                yield text

    def text(self, *keys: str) -> str:
        return next(self.texts(*keys), "")

    def number(self, *keys: str) -> int | None:
        return next((n for n in map(read_count, self.texts(*keys)) if n is not None), None)

    def _resolved(self, node: Node) -> Node:
        is_reference = isinstance(node.get("@id"), str) and node.keys() <= {"@id", "@type"}
        return self.by_id.get(node["@id"], node) if is_reference else node


def types_of(node: Node) -> list[str]:
    value = node.get("@type")
    names = value[:5] if isinstance(value, list) else [value]
    return [term(name[-80:]) for name in names if isinstance(name, str)]


@lru_cache(maxsize=512)
def term(name: str) -> str:
    """A schema.org name, without its address or prefix and in lower case."""
    return name.strip().rstrip("/").rpartition("/")[2].rpartition(":")[2].lower()


def read_count(text: str) -> int | None:
    """The whole number that a text starts with. A rounded one, such as 1.2k, gives None."""
    match = _COUNT.match(text)
    return int(re.sub(r"\D", "", match[1])) if match else None

"""Reads schema.org JSON-LD, in its many shapes and with its common syntax errors."""

import json
import math
import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec

Node = dict[str, Any]

_MAX_NODES = 300
_MAX_REPAIRED_LENGTH = 200_000
_TRAILING_COMMA = re.compile(r'("(?:[^"\\]++|\\.?)*+"?)|,(?=\s*+[}\]])', re.DOTALL)
_START = re.compile(r"\{|\[\s*+\{")
_WORK = re.compile(
    r"article|posting|report|recipe|review$|videoobject|episode|^book$|^movie$|^product$|event$"
    r"|^course$|^dataset$|^question$|^howto$|^creativework$|softwareapplication"
)


def _finite(number: str) -> float | None:
    return value if math.isfinite(value := float(number)) else None


_LENIENT_DECODER = json.JSONDecoder(strict=False, parse_float=_finite, parse_constant=_finite)


def parse(text: str) -> Any:
    """The value of one block, or None if it is beyond repair."""
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return _repaired(text[:_MAX_REPAIRED_LENGTH])


def _repaired(text: str) -> Any:
    """Parse despite comment or CDATA wrappers, escaped quotes, raw newlines and extra commas."""
    if '"' not in text:
        text = text.replace("&quot;", '"')
    text = _TRAILING_COMMA.sub(lambda match: match[1] or "", text.replace("<![CDATA[", ""))
    start = _START.search(text)
    try:
        return _LENIENT_DECODER.raw_decode(text, start.start())[0] if start else None
    except (ValueError, RecursionError):
        return None


class Graph:
    """The nodes of all blocks. `subjects` are those about the page itself, best first."""

    def __init__(self, blocks: Iterable[Any]) -> None:
        self.nodes = _top_nodes(blocks)
        self._by_id: dict[str, Node] = {}
        # Whole nodes first: a reference to one may repeat its name, but not its type.
        inner = (node.get(key) for node in self.nodes for key in ("author", "publisher", "image"))
        for part in (*self.nodes, *inner):
            if isinstance(part, dict) and isinstance(part.get("@id"), str) and len(part) > 1:
                self._by_id.setdefault(part["@id"], part)
        self._typed = [(type_of(node), node) for node in self.nodes]
        works = [node for kind, node in self._typed if _WORK.search(kind)]
        self.works = sorted(works, key=lambda node: "headline" not in node)
        self.subjects = self.works + self.of_type("page")

    def of_type(self, ending: str) -> list[Node]:
        return [node for kind, node in self._typed if kind.endswith(ending)]

    def values(self, node: Node, key: str) -> Iterator[Any]:
        """Each value of a property, with references followed."""
        value = node.get(key)
        for item in value[:30] if isinstance(value, list) else [value]:
            reference = item.get("@id") if isinstance(item, dict) else item
            known = self._by_id.get(reference) if isinstance(reference, str) else None
            is_complete = isinstance(item, dict) and ("name" in item or "url" in item)
            yield known if known and not is_complete else item

    def texts(self, node: Node, key: str, inner: str = "name") -> list[str]:
        """Each value of a property as text; of a value that is a node, its `inner` property."""
        texts: list[str] = []
        if key not in node:
            return texts
        for value in self.values(node, key):
            for name in (inner, "@value", "@value"):
                if isinstance(value, dict) and name in value:
                    value = value[name]
                if isinstance(value, list) and value:
                    value = value[0]
            if isinstance(value, str):
                texts.append(value)
        return texts

    def site_names(self) -> list[str]:
        return [name for site in self.of_type("website") for name in self.texts(site, "name")]

    def personal_publishers(self) -> list[str]:
        """The names of publishers who are people. On a personal site, the site is the author."""
        publishers = (value for node in self.nodes for value in self.values(node, "publisher"))
        people = (p for p in publishers if isinstance(p, dict) and type_of(p) == "person")
        return [name for person in people for name in self.texts(person, "name")]

    def about_page(self, key: str, inner: str = "name") -> Iterator[str]:
        """The texts of a property across the nodes that describe the page itself."""
        for node in self.subjects:
            yield from self.texts(node, key, inner)


def type_of(node: Node) -> str:
    value = node.get("@type")
    value = value[0] if isinstance(value, list) and value else value
    return value[-60:].lower().rpartition("/")[2] if isinstance(value, str) else ""


def _top_nodes(blocks: Iterable[Any]) -> list[Node]:
    nodes: list[Node] = []
    waiting = list(blocks)[::-1]
    while waiting and len(nodes) < _MAX_NODES:
        value = waiting.pop()
        if isinstance(value, list):
            waiting += value[:_MAX_NODES][::-1]
        elif isinstance(value, dict):
            nodes.append(value)
            waiting += (value.get("mainEntity"), value.get("@graph"))
    return nodes

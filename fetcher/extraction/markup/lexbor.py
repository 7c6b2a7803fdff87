"""The default parser: Lexbor, in C."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import cast

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from fetcher.extraction.markup.element import Query


class LexborElement:
    __slots__ = ("_node",)

    def __init__(self, node: LexborNode) -> None:
        self._node = node

    @classmethod
    def parse(cls, html: bytes) -> "LexborElement":
        tree = LexborHTMLParser(html, options=LexborDocumentOptions.WO_EVENTS)
        return cls(cast(LexborNode, tree.root))  # Even an empty document gets an <html>.

    @property
    def tag(self) -> str:
        return self._node.tag or ""

    @property
    def attributes(self) -> Mapping[str, str | None]:
        return self._node.attributes

    @property
    def parent(self) -> "LexborElement | None":
        parent = self._node.parent
        return LexborElement(parent) if parent is not None and parent.is_element_node else None

    @property
    def identity(self) -> int:
        return self._node.mem_id

    def children(self) -> Sequence["LexborElement"]:
        return [LexborElement(node) for node in self._node.iter() if node.is_element_node]

    def find(self, query: Query, limit: int | None = None) -> Sequence["LexborElement"]:
        return list(map(LexborElement, self._descendants(query)[:limit]))

    def walk(self) -> Iterator["LexborElement | str"]:
        for node in islice(self._node.traverse(include_text=True), 1, None):
            if node.is_element_node:
                yield LexborElement(node)
            elif node.is_text_node:
                yield node.text_content or ""

    def text(self, separator: str = "") -> str:
        return self._node.text(separator=separator)

    def clear_document_of(self, tags: Sequence[str]) -> None:
        document = self._node.parser
        document.strip_tags(list(tags))
        for line_break in document.tags("br"):
            line_break.insert_before(" ")

    def _descendants(self, query: Query) -> list[LexborNode]:
        nodes = self._node.css(query.css)
        return nodes[1:] if nodes and nodes[0].mem_id == self._node.mem_id else nodes

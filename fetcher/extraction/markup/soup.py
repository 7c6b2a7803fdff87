"""The reference parser: BeautifulSoup with html5lib, in pure Python."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import cast

from bs4 import BeautifulSoup, Tag, UnusualUsageWarning
from bs4.element import NavigableString, PreformattedString

from fetcher.extraction.markup.element import Query


class SoupElement:
    __slots__ = ("_tag",)

    def __init__(self, tag: Tag) -> None:
        self._tag = tag

    @classmethod
    def parse(cls, html: bytes) -> "SoupElement":
        with warnings.catch_warnings(action="ignore", category=UnusualUsageWarning):
            soup = BeautifulSoup(
                html.decode(errors="replace"), "html5lib", multi_valued_attributes=None
            )
        return cls(cast(Tag, soup.html))

    @property
    def tag(self) -> str:
        return self._tag.name

    @property
    def attributes(self) -> Mapping[str, str | None]:
        return cast(Mapping[str, str], self._tag.attrs)

    @property
    def parent(self) -> "SoupElement | None":
        parent = self._tag.parent
        return None if parent is None or isinstance(parent, BeautifulSoup) else SoupElement(parent)

    @property
    def identity(self) -> int:
        return id(self._tag)

    def children(self) -> Sequence["SoupElement"]:
        return [SoupElement(node) for node in self._tag.children if isinstance(node, Tag)]

    def find(self, query: Query, limit: int | None = None) -> Sequence["SoupElement"]:
        return list(map(SoupElement, islice(self._descendants(query), limit)))

    def walk(self) -> Iterator["SoupElement | str"]:
        for node in self._tag.descendants:
            if isinstance(node, Tag):
                yield SoupElement(node)
            elif isinstance(node, NavigableString) and not isinstance(node, PreformattedString):
                yield str(node)

    def text(self, separator: str = "") -> str:
        return separator.join(
            node
            for node in self._tag.descendants
            if isinstance(node, NavigableString) and not isinstance(node, PreformattedString)
        )

    def clear_document_of(self, tags: Sequence[str]) -> None:
        for tag in reversed(list(self._descendants(Query(" ".join((*tags, "br")))))):
            # Taking a tag out costs a search among its siblings; emptying it does not.
            tag.string = " " if tag.name == "br" else ""
            tag.name, tag.attrs = "removed", {}

    def _descendants(self, query: Query) -> Iterator[Tag]:
        tags = (node for node in self._tag.descendants if isinstance(node, Tag))
        return (tag for tag in tags if tag.name in query.tags or _has_word(tag, query))


def _has_word(tag: Tag, query: Query) -> bool:
    for name, pattern in query.patterns.items():
        if name in tag.attrs and pattern.search(str(tag.attrs[name])):
            return True
    return False

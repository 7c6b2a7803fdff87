"""The parser-independent interface through which rules read a document."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Protocol


class Query:
    """Finds elements that have one of `tags`, or one of the words within the named attribute.

    `Query("time", class_="date posted")` is the selector
    `time, [class*=date i], [class*=posted i]`. An empty string matches any element
    that has the attribute.
    """

    def __init__(self, tags: str = "", **words: str) -> None:
        within = {name.rstrip("_"): text.split() for name, text in words.items()}
        self.tags = frozenset(tags.split())
        self.patterns = {
            name: re.compile("|".join(map(re.escape, parts)), re.IGNORECASE | re.ASCII)
            for name, parts in within.items()
        }
        selectors = tags.split()
        for name, parts in within.items():
            groups = groupby(sorted(parts), key=lambda part: part[:3])
            selectors += [_selector(name, list(group)) for _, group in groups] or [f"[{name}]"]
        self.css = ",".join(selectors)


def _selector(name: str, words: list[str]) -> str:
    """Build a selector. It runs on every element, so words with one prefix share a pre-check."""
    each = ",".join(f'[{name}*="{word}" i]' for word in words)
    return each if len(words) == 1 else f'[{name}*="{words[0][:3]}" i]:is({each})'


class Element(Protocol):
    @property
    def tag(self) -> str: ...

    @property
    def attributes(self) -> Mapping[str, str | None]: ...

    @property
    def parent(self) -> "Element | None": ...

    @property
    def identity(self) -> int:
        """An id that is equal for all wrappers of the same element."""

    def children(self) -> Sequence["Element"]: ...

    def find(self, query: Query, limit: int | None = None) -> Sequence["Element"]:
        """The first matching descendants, in document order."""

    def walk(self) -> Iterator["Element | str"]:
        """Every descendant and every piece of text, in document order."""

    def text(self, separator: str = "") -> str:
        """All text within, with `separator` between its pieces."""

    def clear_document_of(self, tags: Sequence[str]) -> None:
        """Remove these tags from the whole document, and put a space at each <br>."""

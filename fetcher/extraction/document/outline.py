"""Finds the headline that a reader sees, and the lines of text around it."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fetcher.extraction.document.regions import Regions, label_of
from fetcher.extraction.document.site_names import SiteNames
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.page import MAX_TITLE
from fetcher.extraction.text import letters, repaired

BREAK = "\x1f"  # Between pieces of text. It counts as white space.

_LEVELS = (Query("h1"), Query("h2 h3"))
_MAX_HEADINGS = 20
_WORD = re.compile(r"\w{3,}")
_MASTHEAD = re.compile(r"logo|brand|site[-_]?(?:title|name|description)")
_HOME_LINK = re.compile(r"(?:https?:)?//[^/]+/?|/")
_WINDOW = 10_000


class Heading(NamedTuple):
    element: Element
    text: str
    key: str


class Outline:
    """A document's headline and visible text, computed lazily."""

    def __init__(self, root: Element, titles: list[str], site: SiteNames, regions: Regions) -> None:
        self._root, self._site, self._regions = root, site, regions
        self._titles = " ".join(title[: 2 * MAX_TITLE] for title in titles)

    @cached_property
    def top_headings(self) -> list[Heading]:
        return list(self._headings(_LEVELS[0]))

    @cached_property
    def headline(self) -> Heading | None:
        """The heading that the page's titles repeat, or else its first main heading."""
        return (
            self._best(self.top_headings)
            or self._best(list(self._headings(_LEVELS[1])), least=0.7)
            or next((h for h in self.top_headings if not self._regions.is_aside(h.element)), None)
        )

    @cached_property
    def pieces(self) -> str:
        """All visible text, with a BREAK at every tag boundary."""
        return next((body.text(BREAK) for body in self._root.children() if body.tag == "body"), "")

    @cached_property
    def lines_after(self) -> list[str]:
        """The lines of text after the headline."""
        end = self._span[1]
        return lines_of(self.pieces[end : end + _WINDOW]) if end else []

    @cached_property
    def lines_before(self) -> list[str]:
        """The lines of text before the headline, nearest first."""
        start = self._span[0]
        return lines_of(self.pieces[max(start - 1000, 0) : start])[::-1]

    @cached_property
    def _span(self) -> tuple[int, int]:
        if not self.headline or not (parent := self.headline.element.parent):
            return 0, 0
        own = self.headline.element.text(BREAK)
        start = self.pieces.find(own)
        if self.pieces.find(own, start + 1) > 0:
            # Menus may repeat the headline, but not together with what surrounds it.
            start = self.pieces.find(own, max(self.pieces.find(parent.text(BREAK)[:2000]), 0))
        return (start, start + len(own)) if start >= 0 else (0, 0)

    def _headings(self, level: Query) -> Iterator[Heading]:
        for element in self._root.find(level, _MAX_HEADINGS):
            text = repaired(element.text()[:3000].replace("¶", ""), MAX_TITLE)
            key = letters(text or "")
            if text and key and not self._site.include(key) and not _is_masthead(element):
                yield Heading(element, text, key)

    def _best(self, headings: list[Heading], least: float = 0.5) -> Heading | None:
        if len(headings) == 1 and len(text := headings[0].text) > 20 and text in self._titles:
            return headings[0]
        titled = words_of(self._titles)
        best, most = None, 0
        for heading in headings:
            words = words_of(heading.text)
            shared = sum(map(len, words & titled))
            if shared > most and shared >= least * sum(map(len, words)):
                best, most = heading, shared
        return best


def _is_masthead(heading: Element) -> bool:
    """Whether the heading is the site's name, which many themes link to the home page."""
    if _MASTHEAD.search(label_of(heading)):
        return True
    link = next((child for child in heading.children() if child.tag == "a"), heading.parent)
    return link is not None and _HOME_LINK.fullmatch(link.attributes.get("href") or "") is not None


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def lines_of(pieces: str) -> list[str]:
    return list(filter(None, map(str.strip, pieces.split(BREAK))))

"""Collects a document's metadata once, for all extraction rules to share."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain, islice
from typing import Any

from fetcher.extraction.addresses import parts_of, web_address
from fetcher.extraction.document import json_ld
from fetcher.extraction.document.outline import Outline
from fetcher.extraction.document.regions import Regions, ancestors
from fetcher.extraction.document.site_names import SiteNames
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.page import MAX_TITLE, PageType
from fetcher.extraction.text import repaired

_METADATA_TAGS = Query("meta link base title noscript", type="ld+json")
_NOT_TEXT = ("script", "style", "noscript", "template", "svg", "select", "textarea", "iframe")
_RESOURCES = frozenset({"stylesheet", "preload", "preconnect", "dns-prefetch", "modulepreload"})
_ICONS = {"apple-touch-icon": "icon", "apple-touch-icon-precomposed": "icon"}
_MICRODATA = Query(itemprop="")
_MAX_METADATA_TAGS = 3_000
_MAX_BLOCKS = 30
_MAX_MICRODATA = 300

Attributes = Mapping[str, str | None]


class Evidence:
    """The input of every rule: a document's meta tags, links, JSON-LD, microdata and text."""

    def __init__(self, root: Element, url: str) -> None:
        self.root = root
        self.url = url
        self.address = parts_of(url)
        self.base = ""
        self.title: str | None = None
        self.meta: dict[str, list[str]] = {}
        self.meta_tags: list[tuple[str, str]] = []
        self.links: dict[str, list[Attributes]] = {}  # By relation. All icons are under "icon".
        self.refreshes: list[tuple[str, bool]] = []  # (content, is inside <noscript>)
        self.blocks: list[Any] = []
        self.warnings: list[str] = []
        self.type: PageType | None = None  # Set once the page's main thing is known.
        self._not_text = list(_NOT_TEXT)
        self._resolved: dict[str | None, str | None] = {}
        for element in root.find(_METADATA_TAGS, _MAX_METADATA_TAGS):
            if read := _READERS.get(element.tag):
                read(self, element)
        root.clear_document_of(self._not_text)
        self.base = self.base or url
        self.graph: json_ld.Graph = json_ld.Graph(self.blocks)
        self.regions = Regions()

    def metas(self, *names: str) -> list[str]:
        """The contents of all meta tags with these names, in the order of `names`."""
        contents: list[str] = []
        for name in names:
            contents += self.meta.get(name, ())
        return contents

    def linked(self, relation: str) -> list[Attributes]:
        """The attributes of each <link> with this `rel`."""
        return self.links.get(relation, [])

    def absolute(self, reference: str | None) -> str | None:
        if reference not in self._resolved:  # Pages often repeat a URL in several tags.
            self._resolved[reference] = web_address(reference, self.base)
        return self._resolved[reference]

    @cached_property
    def microdata(self) -> dict[str, list[Element]]:
        elements: dict[str, list[Element]] = {}
        for element in self.root.find(_MICRODATA, _MAX_MICRODATA):
            for name in (element.attributes.get("itemprop") or "").lower().split()[:4]:
                elements.setdefault(name, []).append(element)
        return elements

    def items(self, *names: str) -> Iterator[Element]:
        """The elements with these microdata properties, except in comments and teasers."""
        elements = chain.from_iterable(self.microdata.get(name, ())[:10] for name in names)
        return (element for element in elements if not self.regions.is_aside(element))

    @cached_property
    def site(self) -> SiteNames:
        stated = self.metas("og:site_name", "application-name", "twitter:site")
        stated += (*self.graph.site_names(), *islice(self.graph.about_page("publisher"), 2))
        return SiteNames(self.address.host, stated[:10], self.title or "")

    @cached_property
    def outline(self) -> Outline:
        titles = [*self.metas("og:title", "twitter:title")[:1], self.title or ""]
        return Outline(self.root, titles, self.site, self.regions)

    @cached_property
    def body_names(self) -> frozenset[str]:
        """The classes and id of <body> in lower case, where programs say what the page is."""
        attributes = self.root.children()[-1].attributes
        names = f"{attributes.get('id') or ''} {attributes.get('class') or ''}"
        return frozenset(names[:2000].lower().split())

    @property
    def describes_itself(self) -> bool:
        """Whether the page has a title for sharing, or JSON-LD about a work."""
        titles = self.metas("og:title", "twitter:title")
        return bool(self.graph.works) or any(repaired(title, MAX_TITLE) for title in titles)

    def says_less_than(self, characters: int) -> bool:
        """Whether the visible text is shorter than `characters`."""
        words = self.outline.pieces.split(maxsplit=characters)
        return len(" ".join(words)) < characters

    @property
    def shows_others_work(self) -> bool:
        """Whether this is a home or product page, whose bylines and dates are of other items.

        They belong to teasers and reviews, not to the page itself.
        """
        is_product = self.type == "product" or "".join(self.metas("og:type")).startswith("product")
        main = self.graph.works[0] if self.graph.works else {}
        return self.address.is_home or is_product or json_ld.type_of(main) == "product"

    def _read_meta(self, element: Element) -> None:
        attributes = element.attributes
        content = attributes.get("content") or attributes.get("value") or ""
        names = attributes.get("property") or attributes.get("http-equiv") or ""
        if (other := attributes.get("name")) and other != names:
            names = f"{names} {other}"
        for name in names[:200].lower().split()[:3]:
            if name == "refresh":
                is_fallback = any(above.tag == "noscript" for above in ancestors(element))
                self.refreshes.append((content, is_fallback))
            self.meta_tags.append((name, content))
            self.meta.setdefault(name, []).append(content)

    def _read_link(self, element: Element) -> None:
        attributes = element.attributes
        relations = (attributes.get("rel") or "").lower()
        if relations not in _RESOURCES:
            for relation in {_ICONS.get(word, word) for word in relations.split()[:5]}:
                self.links.setdefault(relation, []).append(attributes)

    def _read_base(self, element: Element) -> None:
        self.base = self.base or web_address(element.attributes.get("href"), self.url) or ""

    def _read_title(self, element: Element) -> None:
        if not self.title and all(above.tag != "svg" for above in ancestors(element)):
            self.title = element.text().strip()

    def _read_noscript(self, element: Element) -> None:
        """Flarum and Discourse put a thread's posts here, for readers without scripts."""
        attributes = element.attributes
        if attributes.get("id") == "flarum-content" or "data-path" in attributes:
            self._not_text = [tag for tag in _NOT_TEXT if tag != "noscript"]

    def _read_script(self, element: Element) -> None:
        if len(self.blocks) < _MAX_BLOCKS and (text := element.text().strip()):
            if (block := json_ld.parse(text)) is not None:
                self.blocks.append(block)
            else:
                self.warnings.append("A JSON-LD block is not valid JSON.")


_READERS = {
    "meta": Evidence._read_meta,
    "link": Evidence._read_link,
    "base": Evidence._read_base,
    "title": Evidence._read_title,
    "noscript": Evidence._read_noscript,
    "script": Evidence._read_script,
}


def value_of(element: Element) -> str:
    """An element's machine-readable value, or else its visible text."""
    attributes = element.attributes
    stated = attributes.get("content") or attributes.get("datetime")
    if element.tag in ("link", "img"):
        stated = stated or attributes.get("href") or attributes.get("src")
    return stated or element.text(" ")

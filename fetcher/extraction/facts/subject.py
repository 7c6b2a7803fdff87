"""Finds the thing that a page is about, among its related products, reviews and teasers."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from fetcher.extraction.addresses import parts_of
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.regions import ancestors
from fetcher.extraction.facts import hints, microdata
from fetcher.extraction.facts.things import Thing, term, types_of
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.page import MAX_TITLE, PageType
from fetcher.extraction.text import letters, repaired

SAME, SIMILAR = 0.85, 0.5  # How much of a thing's name and of the page's title is shared.


class Family(NamedTuple):
    """The schema.org types that give a page one type."""

    type: PageType | None
    names: str  # A pattern.
    likeness: float = 0  # Set for things that pages about something else often carry too.


_EVENTS = r"(?!broadcast|publication|delivery)\w*event|festival|hackathon"
_RECORDINGS = "audio(?:object|book)|(?:podcast|radio)episode|music(?:recording|album)"
_GOODS = "book|course|videogame|(?:software|mobile|web)application"
_OTHERS_RATED = r"\w*(?:business|store|shop|restaurant|hotel|attraction|series)"
_ARTICLES = Family("article", r"\w*article|\w*blogposting|report|\w*review")

# A page that describes things of several families is of the first that fits.
FAMILIES = (
    Family("recipe", "recipe"),
    Family("job", "jobposting"),
    Family("event", _EVENTS),
    Family("product", "(?:individual)?product(?:group|model)?|car|vehicle"),
    Family("discussion", "discussionforumposting|question|qapage"),
    Family("post", "socialmediaposting"),
    Family("video", "videoobject|movie|tvepisode|musicvideoobject", SIMILAR),
    Family("audio", _RECORDINGS, SIMILAR),
    Family("product", _GOODS, SAME),
    Family("profile", "profilepage"),
    Family("documentation", "techarticle|apireference"),
    _ARTICLES,
    Family(None, _OTHERS_RATED, SAME),
)
_TEXTS = ("recipe", "discussion", "post", "documentation", "article")  # An article is no rival.
_ITEMS = Query(itemtype="")
_MAX_ITEMS = 150
_MAX_COMPARED = 4
_WORD = re.compile(r"[\u2e80-\ud7af]|\w+")  # East Asian scripts put no spaces between words.


class Subject(NamedTuple):
    """A page's type, and the descriptions of its main thing, best first."""

    page: Evidence
    type: PageType | None
    source: str
    things: list[Thing]


def subject_of(page: Evidence, title: str) -> Subject:
    hinted, source = hints.type_of(page)
    candidates = _Candidates(page, title, hinted)
    for family in candidates.families():
        if things := candidates.main_things(family):
            if family.type and not hints.is_more_exact(hinted, family.type):
                return Subject(page, family.type, things[0].source, things)
            return Subject(page, hinted, source, things)
    return Subject(page, hinted, source, [])


@lru_cache(maxsize=512)
def _family_of(name: str) -> Family | None:
    return next((family for family in FAMILIES if re.fullmatch(family.names, name)), None)


def _type_of_top_item(item: Element) -> str | None:
    """None for an item that is a property of another, such as a related product."""
    attributes = item.attributes
    is_top = (attributes.get("itemprop") or "mainEntity").startswith("mainEntity")
    return term((attributes.get("itemtype") or "")[-80:]) if is_top else None


def _is_for_sale(thing: Thing) -> bool:
    return bool(thing.values("offers", "hasVariant", "price"))


class _Candidates:
    """The things that a page describes, by family."""

    def __init__(self, page: Evidence, title: str, hinted: PageType | None) -> None:
        self.page, self.title, self.hinted = page, title, hinted
        self.nodes: dict[Family, list[Thing]] = {}
        self.items: dict[Family, list[Element]] = {}
        nodes = page.graph.nodes
        by_id = {node["@id"]: node for node in nodes if isinstance(node.get("@id"), str)}
        described = [(name, node) for node in nodes for name in types_of(node)]
        items = page.root.find(_ITEMS, _MAX_ITEMS) if page.microdata else ()
        marked = [(name, item) for item in items if (name := _type_of_top_item(item))]
        # The questions of a FAQ are no discussion.
        is_faq = any(name == "faqpage" for name, _ in (*described, *marked))
        for name, node in described:
            if (family := _family_of(name)) and not (is_faq and name == "question"):
                self.nodes.setdefault(family, []).append(Thing(node, "json-ld", by_id))
        for name, item in marked:
            if (family := _family_of(name)) and not (is_faq and name == "question"):
                self.items.setdefault(family, []).append(item)

    def families(self) -> Iterator[Family]:
        return (family for family in FAMILIES if family in self.nodes or family in self.items)

    def main_things(self, family: Family) -> list[Thing]:
        described = self.nodes.get(family, [])
        if family is _ARTICLES:  # An article's microdata holds no fact that is worth its cost.
            if self.page.address.is_home or not (described or self._around_headline(family)):
                return []
            return described[:1] or [Thing({}, "microdata")]
        return self._chosen(family, described) + self._marked(family)

    def _around_headline(self, family: Family) -> Element | None:
        """The innermost item that holds the page's headline."""
        headline = self.page.outline.headline
        items = {item.identity: item for item in self.items.get(family, ())}
        around = ancestors(headline.element) if headline and items else ()
        return next((above for above in around if above.identity in items), None)

    def _marked(self, family: Family) -> list[Thing]:
        if family not in self.items:
            return []
        if item := self._around_headline(family):
            thing = Thing(microdata.node_of(item), "microdata")
            return self._chosen(family, [thing]) if family.likeness else [thing]
        items = [item for item in self.items[family] if not self.page.regions.is_aside(item)]
        things = [Thing(microdata.node_of(item), "microdata") for item in items[:_MAX_COMPARED]]
        return self._chosen(family, things)

    def _chosen(self, family: Family, things: list[Thing]) -> list[Thing]:
        """The descriptions of the page's own thing. Plug-ins often add a second, for its rating."""
        named = [(self._name_of(thing), thing) for thing in things[:50]]
        named = [(name, thing) for name, thing in named if not self.page.site.include(name)]
        names = [*dict.fromkeys(name for name, _ in named if name)] or [""]
        if not named or (names == [""] and len(named) > 1 and family.type not in _TEXTS):
            return []
        best = max(names, key=self._likeness)
        if len(names) > 1 and self._likeness(best) < SAME:
            own = {name for name, thing in named if self._is_here(thing)}
            if len(own) == 1:
                best = own.pop()
            elif self._likeness(best) < SIMILAR or family.type not in (self.hinted, "recipe"):
                return []  # A list of things.
        chosen = [thing for name, thing in named if name == best]
        if len(names) == 1:
            chosen += [thing for name, thing in named if name != best]
        return chosen if self._is_main(family, best, chosen[0]) else []

    def _is_main(self, family: Family, name: str, thing: Thing) -> bool:
        is_article = self.hinted == "article" or (not self.hinted and _ARTICLES in self.nodes)
        if is_article and family.type == "product" and not _is_for_sale(thing):
            return False  # It is reviewed here, or only there to get stars in search results.
        if family.type and family.type == self.hinted:
            least = 0.0
        elif _ARTICLES in self.nodes and family.type not in _TEXTS:
            # An article often describes the product that it reviews, or the clip that it shows.
            return family.type not in ("video", "audio") and self._likeness(name) == 1
        elif self.page.address.is_home or (self.hinted and family.type not in _TEXTS):
            least = max(family.likeness, SIMILAR)
        else:
            least = family.likeness
        if not least and name and thing.text("url") and not self._is_here(thing):
            return self._likeness(name) > 0
        return not least or self._likeness(name) >= least

    def _name_of(self, thing: Thing) -> str:
        return (repaired(thing.text("name", "headline", "title"), MAX_TITLE) or "").casefold()

    def _likeness(self, name: str) -> float:
        """From 0 to 1: the share of their words that the name and the page's title both have."""
        if name and letters(name) == letters(self.title):
            return 1
        words = set(_WORD.findall(name))
        return max(2 * len(words & own) / (len(words) + len(own) or 1) for own in self._titles)

    @cached_property
    def _titles(self) -> list[set[str]]:
        headline = self.page.outline.headline
        titles = (self.title, headline.text if headline else "")
        return [set(_WORD.findall(title.casefold())) for title in titles]

    def _is_here(self, thing: Thing) -> bool:
        """Whether the thing gives this page as its address."""
        address = self.page.absolute(thing.text("url", "mainEntityOfPage").partition("#")[0])
        here = self.page.address
        return bool(address) and parts_of(address or "").path.rstrip("/") == here.path.rstrip("/")

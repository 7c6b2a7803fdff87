"""Who wrote the page. The site's own name is no answer, and neither is a commenter's."""

import re
from collections.abc import Iterable, Iterator

from fetcher.extraction.dates import dates_in
from fetcher.extraction.evidence import Evidence
from fetcher.extraction.fields.rules import Found, Rule, first_match
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.names import LEAD_IN, is_full_name, names_in
from fetcher.extraction.outline import BREAK
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.regions import label_of
from fetcher.extraction.text import clean_text

_AUTHOR_NAME = re.compile(r"[-.:_](?:authors?|creator)(?:_name)?$|^byl$")
_AUTHOR_LINKS = Query(rel="author", href="/author")
_MARKED = Query(class_="author autor byline")
_NAME = Query(itemprop="name", class_="name fn")
_NOT_THE_WRITER = re.compile(
    r"photo|foto|image|caption|credit|quote|avatar|date|time|bio\b|desc|authori[sz]|authority"
)
_COMPANY = re.compile(r"\b(?:gmbh|inc|ltd|llc|ag|e\. ?v)\b", re.IGNORECASE)
_DATELINE_PARTS = re.compile(r" [-–|·•/] ")
_JOINING_WORDS = frozenset({",", "and", "und", "et", "y", "&", ", and"})


def _listed(page: Evidence, bylines: Iterable[str], *, full: bool = False) -> str:
    names = {name.casefold(): name for byline in bylines for name in names_in(byline)}
    return ", ".join(
        name
        for name in names.values()
        if not (_is_publisher(page, name) or (full and not is_full_name(name)))
    )


def _is_publisher(page: Evidence, name: str) -> bool:
    if _COMPANY.search(name) or page.site.include(name):
        return True
    return not is_full_name(name) and " " in name and page.site.resemble(name)


def _from_json_ld(page: Evidence) -> Iterator[str]:
    for node in page.graph.subjects:
        yield _listed(page, page.graph.texts(node, "author") or page.graph.texts(node, "creator"))


def _from_citation(page: Evidence) -> Iterator[str]:
    names = (" ".join(name.split(",", 1)[::-1]) for name in page.metas("citation_author")[:30])
    yield _listed(page, names)


def _from_metas(page: Evidence, names: Iterable[str]) -> Iterator[str]:
    return (_listed(page, page.metas(name)[:30]) for name in names if name in page.meta)


def _other_names(page: Evidence) -> Iterator[str]:
    return (name for name in page.meta if _AUTHOR_NAME.search(name) and name != "twitter:creator")


def _from_twitter_label(page: Evidence) -> Iterator[str]:
    if any(LEAD_IN.fullmatch(label[:50]) for label in page.metas("twitter:label1")):
        yield _listed(page, page.metas("twitter:data1")[:1])


def _byline_of(element: Element) -> str:
    if content := element.attributes.get("content"):
        return content
    lines = [line for piece in element.text(BREAK)[:3000].split(BREAK) if (line := piece.strip())]
    return _byline(lines)


def _byline(lines: list[str]) -> str:
    """Markup splits "By <a>A</a> and <a>B</a> <time>…" into lines, of which four are wanted."""
    for index, line in enumerate(lines[:4]):
        if LEAD_IN.match(line):
            lines = lines[index + 1 :] if LEAD_IN.fullmatch(line) else lines[index:]
            break
    end = 1
    while end < len(lines) - 1 and lines[end].lower() in _JOINING_WORDS:
        end += 2
    return " ".join(lines[:end])


def _from_elements(page: Evidence, elements: Iterable[Element]) -> Iterator[str]:
    for element in elements:
        if _NOT_THE_WRITER.search(label_of(element)) and "byline" not in label_of(element):
            continue
        if element.tag in ("body", "article", "link") or page.regions.is_aside(element):
            continue
        yield _listed(page, map(_byline_of, _with_co_authors(element)))


def _with_co_authors(element: Element) -> list[Element]:
    kind = _kind_of(element)
    siblings = element.parent.children()[:12] if element.parent else []
    group = [other for other in siblings if _kind_of(other) == kind] or [element]
    return [next(iter(member.find(_NAME, 1)), member) for member in group]


def _kind_of(element: Element) -> tuple[object, ...]:
    attributes = element.attributes
    folder = (attributes.get("href") or "").rstrip("/").rpartition("/")[0]
    return element.tag, folder, *map(attributes.get, ("class", "itemprop", "rel"))


def _from_text(page: Evidence, lines: list[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        if len(line) < 100 and LEAD_IN.match(line):
            yield _listed(page, [_byline(lines[index : index + 10])], full=True)


def _beside_date(page: Evidence) -> Iterator[str]:
    """A dateline may hold a name and nothing to mark it: "5 May 2021 | Ada Byron"."""
    for line in page.outline.lines_after[:8] + page.outline.lines_before[:3]:
        if len(line) < 100 and any(dates_in(line, True)):
            yield _listed(page, _DATELINE_PARTS.split(line)[-1:], full=True)
            yield _listed(page, [line], full=True)


RULES: tuple[Rule, ...] = (
    ("meta:citation_author", _from_citation),
    ("json-ld", _from_json_ld),
    ("microdata", lambda page: _from_elements(page, page.items("author"))),
    ("meta:author", lambda page: _from_metas(page, ["author"])),
    ("meta:author", lambda page: _from_metas(page, _other_names(page))),
    ("twitter:data1", _from_twitter_label),
)
GUESSES: tuple[Rule, ...] = (
    ("html:byline", lambda page: _from_text(page, page.outline.lines_after[:15])),
    ("html:class", lambda page: _from_elements(page, page.root.find(_MARKED, 10))),
    ("html:author-link", lambda page: _from_elements(page, page.root.find(_AUTHOR_LINKS, 5))),
    ("html:byline", lambda page: _from_text(page, page.outline.lines_before[:6])),
    ("html:dateline", _beside_date),
    ("html:text", lambda page: _from_text(page, page.outline.lines_after[15:150])),
)


def author(page: Evidence) -> Found | None:
    rules = RULES if page.shows_others_work else RULES + GUESSES
    return first_match(page, rules, lambda names: clean_text(names, MAX_NAME))

"""The byline that a reader sees, and not that of a comment, a photo or a teaser."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from fetcher.extraction.bylines import lead_in_of, names_in
from fetcher.extraction.dates import dates_in
from fetcher.extraction.evidence import Evidence
from fetcher.extraction.fields.rules import Rule
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.names import is_body, is_full_name, is_person
from fetcher.extraction.outline import BREAK
from fetcher.extraction.regions import ancestors, label_of

_MARKED = Query(class_="author autor auteur byline")
_LINKS = Query(rel="author", href="/author /autor /auteur")
_LIST_OF_AUTHORS = re.compile(r"/aut(?:hor|or|eur)\w*/?$")
_NAME = Query(itemprop="name", class_="name fn")
_NOT_THE_NAME = re.compile(
    r"avatar|image|date|time|bio\b|desc|authori[sz]|authority|views|count|role|job|"
    r"position|social|(?:author|byline)[-_]+(?:label|prefix)"
)
_OTHERS_WORK = re.compile(r"photo|foto|caption|credit|quote|zitat|testimonial|reviews?\b")
_OTHERS_TAGS = frozenset({"blockquote", "figcaption", "cite"})
_CREDIT = re.compile(r"\b(?:photo|foto|image|bild|illustrat|theme|design|powered)|©", re.IGNORECASE)
_SIGNATURE = re.compile(r"Aut(?:hor|or(?:in)?|eur) ?:")
_DATELINE_PARTS = re.compile(r" [-–|·•/] ")
_NOUN = re.compile(r"\w{5}(?:ung|ungen|heit|keit|schaft|tion|ität|ische[nrs]?|ment)\b")
_MOST_WORDS = 16
_JOINING_WORDS = frozenset({",", "and", "und", "et", "y", "&", ", and"})


def listed(page: Evidence, bylines: Iterable[str]) -> str:
    """The names in the bylines, less the site's own."""
    names = {name.casefold(): name for byline in bylines for name in names_in(byline)}
    return ", ".join(name for name in names.values() if not _is_the_site(page, name))


def names_of(page: Evidence, element: Element) -> str:
    """The names in an element that is marked as a byline, and in its like beside it."""
    if _LIST_OF_AUTHORS.search(element.attributes.get("href") or ""):
        return ""
    if element.tag in ("body", "article", "link") or not _credits_the_writer(element):
        return ""
    return listed(page, map(_byline_of, _with_co_authors(element)))


def _is_the_site(page: Evidence, name: str) -> bool:
    if page.site.include(name):
        return not (is_person(name) and name in page.graph.personal_publishers())
    return " " in name and not (is_full_name(name) or is_body(name)) and page.site.resemble(name)


def _credits_the_writer(element: Element) -> bool:
    label = label_of(element)
    if _NOT_THE_NAME.search(label) and "byline" not in label:
        return False
    return not any(
        near.tag in _OTHERS_TAGS or _OTHERS_WORK.search(label_of(near))
        for near in (element, *islice(ancestors(element), 1))
        if near.tag not in ("body", "article")
    )


def _with_co_authors(element: Element) -> list[Element]:
    kind, parent = _kind_of(element), element.parent
    siblings = parent.children()[:12] if parent else []
    group = [other for other in siblings if other.tag == kind[0] and _kind_of(other) == kind]
    return [next(iter(member.find(_NAME, 1)), member) for member in group or [element]]


def _kind_of(element: Element) -> tuple[object, ...]:
    attributes = element.attributes
    folder = (attributes.get("href") or "").rstrip("/").rpartition("/")[0]
    return element.tag, folder, *map(attributes.get, ("class", "itemprop", "rel"))


def _byline_of(element: Element) -> str:
    if content := element.attributes.get("content"):
        return content
    lines = [line for piece in element.text(BREAK)[:3000].split(BREAK) if (line := piece.strip())]
    if len(lines) == 2 and all(line.isalpha() and line.istitle() for line in lines):
        return " ".join(lines)  # A given name and a surname, or a lead-in and a name.
    follows_date = len(lines) > 1 and lines[0][0].isdigit() and is_person(lines[1])
    return _byline(lines[1:] if follows_date else lines)


def _byline(lines: list[str]) -> str:
    """Markup splits "By <a>A</a> and <a>B</a> <time>…" into lines, of which four are wanted."""
    for index, line in enumerate(lines[:4]):
        if lead_in := lead_in_of(line):
            lines = lines[index + 1 :] if lead_in == line else lines[index:]
            break
    end = 1
    while end < len(lines) - 1 and lines[end].lower() in _JOINING_WORDS:
        end += 2
    return " ".join(lines[:end])


def _in_elements(page: Evidence, query: Query) -> Iterator[str]:
    for element in page.root.find(query, 10):
        names = "" if page.regions.is_aside(element) else names_of(page, element)
        if whole := ", ".join(takewhile(_is_whole_name, names.split(", "))):
            yield whole


def _is_whole_name(text: str) -> bool:
    """Classes and links named for authors also hold phrases, such as "Guidelines for writers"."""
    spaces = text.count(" ")
    return not spaces or is_full_name(text) or (spaces < 3 and is_body(text))


def _marked(page: Evidence, query: Query) -> Iterator[str]:
    """Away from the headline, a name counts only if it has no rivals, which teasers have."""
    found = _in_elements(page, query)
    first = next(found, None)
    if first and (_is_by_the_headline(page, first) or len({first, *found}) <= 2):
        yield first


def _marked_by_the_headline(page: Evidence) -> Iterator[str]:
    first = islice(_in_elements(page, _MARKED), 3)
    return (names for names in first if _is_by_the_headline(page, names))


def _is_by_the_headline(page: Evidence, names: str) -> bool:
    lines = (*page.outline.lines_after[:20], *page.outline.lines_before[:8])
    return names.partition(",")[0] in "\n".join(lines)


def _in_lines(page: Evidence, lines: list[str]) -> Iterator[str]:
    for index, line in enumerate(lines):
        lead_in = len(line) < 300 and lead_in_of(line)
        if not lead_in or len(line.split()) > _MOST_WORDS:
            continue
        if _CREDIT.match(lead_in) or (index and _CREDIT.search(lines[index - 1][-25:])):
            continue
        names = listed(page, [_byline(lines[index : index + 10])])
        first = names.partition(",")[0]
        is_unmistakable = len(lead_in.split()) > 1 or ":" in lead_in  # Unlike a bare "by".
        if is_full_name(first) or (is_unmistakable and first and " " not in first):
            yield names


def _under_headline(page: Evidence) -> Iterator[str]:
    """The account that posted a text may stand above the name of its writer."""
    found = _in_lines(page, page.outline.lines_after[:15])
    return iter(sorted(found, key=lambda names: " " not in names))


def _beside_date(page: Evidence) -> Iterator[str]:
    """A dateline may hold a name and nothing to mark it: "5 May 2021 | Ada Byron"."""
    for line in page.outline.lines_after[:8] + page.outline.lines_before[:3]:
        if len(line) < 100 and any(dates_in(line, True)):
            for part in (_DATELINE_PARTS.split(line)[-1], line):
                names = listed(page, [part])
                if is_person(names.partition(",")[0]) and not _NOUN.search(names):
                    yield names


def _further_down(page: Evidence) -> Iterator[str]:
    """In running text, "by" follows the title of a book, and a row of bylines is of teasers."""
    lines = page.outline.lines_after[15:150]
    starts = (at for at, line in enumerate(lines) if len(line) < 100 and line[0].isupper())
    bylines = (lines[at : at + 10] for at in starts if lead_in_of(lines[at]))
    found = {next(_in_lines(page, byline), "") for byline in bylines} - {""}
    return iter(found if len(found) == 1 else ())


def _signature(page: Evidence) -> Iterator[str]:
    text = page.outline.pieces
    labels = list(islice(_SIGNATURE.finditer(text), 2))
    if len(labels) == 1 and text[: labels[0].start()].rstrip(" ").endswith(BREAK):
        pieces = text[labels[0].start() : labels[0].end() + 500].split(BREAK)
        yield from _in_lines(page, [line for piece in pieces if (line := piece.strip())][:4])


BY_THE_HEADLINE: tuple[Rule, ...] = (
    ("html:byline", _under_headline),
    ("html:class", _marked_by_the_headline),
)
RULES: tuple[Rule, ...] = (
    ("html:byline", _under_headline),
    ("html:class", lambda page: _marked(page, _MARKED)),
    ("html:author-link", lambda page: _marked(page, _LINKS)),
    ("html:byline", lambda page: _in_lines(page, page.outline.lines_before[:6])),
    ("html:dateline", _beside_date),
    ("html:text", _further_down),
    ("html:text", _signature),
)

"""Authors in elements that are marked up as bylines, except for photos, quotes and teasers."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.outline import BREAK, lines_of
from fetcher.extraction.document.regions import ancestors, label_of
from fetcher.extraction.fields.author.bylines import byline_in, ends_in_other_role
from fetcher.extraction.fields.author.credited import first_of, listed
from fetcher.extraction.fields.author.person_names import is_body, is_full_name, is_person
from fetcher.extraction.markup import Element, Query

_CLASSES = Query(class_="author autor auteur byline writer")
_LINKS = Query(rel="author", href="/author /autor /auteur")
_INNER_MARKS = Query(class_="author autor auteur", rel="author", href="/author /autor /auteur")
_NAME = Query(itemprop="name", class_="name fn")
_HEADINGS = Query("h1 h2 h3 h4")
_ANY_LINK = Query("a")
# Words that only start alike, such as "authority" and "Autoradio". "Autora" is a writer.
_LOOKALIKE = re.compile(
    r"typewriter|authori[szt]|autor(?:e[cdfilmpsv]|enn|a(?!s?(?![a-z]))|o|i[stz]|un)"
)
_LIST_OF_AUTHORS = re.compile(r"/aut(?:hor|or|eur)\w*/?$")
_NOT_THE_NAME = re.compile(
    r"avatar|image|date|time|bio\b|desc|views|count|role|job|position|social|"
    r"(?:author|byline)[-_]+(?:label|prefix)"
)
_OTHERS_WORK = re.compile(r"photo|foto|caption|credit|quote|zitat|testimonial|reviews?\b|tweet")
# Newsrooms sign unnamed work with a code, such as "red". A news agency's letters are its name.
_DESK_CODE = re.compile("(?!afp|anp|apa|dpa|efe|epd|kna|sda|sid)[a-z]{3}")
_PROFILE = re.compile(r"/(?:u|users?|members?|people|profiles?)/[^/?#]+/?$|/[~@][\w.-]+/?$")
_OTHERS_TAGS = frozenset({"blockquote", "figcaption", "cite", "label"})
_NO_BYLINE_TAGS = frozenset({"body", "article", "link"})
_MOST_CO_AUTHORS = 12


def names_of(page: Evidence, element: Element) -> str:
    """The names in a byline element, and in similar elements next to it (co-authors)."""
    if element.tag in _NO_BYLINE_TAGS or not _credits_the_writer(element):
        return ""
    group = _with_co_authors(element)
    writers = (one for one in group if one.identity == element.identity or _credits_the_writer(one))
    return listed(page, (_byline_of(part) for writer in writers for part in _name_parts(writer)))


def in_classes(page: Evidence) -> Iterator[str]:
    """The author in an element with a class such as "author" or "byline"."""
    return _if_unambiguous(page, _in_elements(page, _CLASSES))


def in_links(page: Evidence) -> Iterator[str]:
    """The author in a `rel=author` link, or in a link to an author's page."""
    return _if_unambiguous(page, _in_elements(page, _LINKS))


def by_the_headline(page: Evidence) -> Iterator[str]:
    """Like `in_classes`, but only names that appear near the headline."""
    first = islice(_in_elements(page, _CLASSES), 3)
    return (names for names in first if _is_by_the_headline(page, names))


def in_profile_link(page: Evidence) -> Iterator[str]:
    """The member whose profile the line under the headline links to, on the same site."""
    headline, lines = page.outline.headline, page.outline.lines_after[:2]
    if not headline or not any(len(line) < 40 for line in lines):
        return
    box = [headline.element, *islice(ancestors(headline.element), 3)][-1]
    for link in box.find(_ANY_LINK, 12):
        address = link.attributes.get("href") or ""
        if address.startswith("/") and _PROFILE.search(address) and link.text().strip() in lines:
            yield _whole_names(page, link)


def _if_unambiguous(page: Evidence, found: Iterator[str]) -> Iterator[str]:
    """Yield the first name if it is near the headline or has at most one competitor.

    Many different names suggest a list of teasers.
    """
    first = next(found, None)
    if first and (_is_by_the_headline(page, first) or len({first, *found}) <= 2):
        yield first


def _in_elements(page: Evidence, query: Query) -> Iterator[str]:
    for element in page.root.find(query, 10):
        names = "" if page.regions.is_aside(element) else _innermost_names(page, element)
        if names and (_is_by_the_headline(page, names) or not _is_in_teaser(element, names)):
            yield names


def _innermost_names(page: Evidence, element: Element) -> str:
    """Prefer a person marked up inside the byline, which may start with a section or an icon."""
    names = _whole_names(page, element)
    if names and "," not in names:
        inner = (_whole_names(page, mark) for mark in element.find(_INNER_MARKS, 2))
        return next((found for found in inner if is_person(first_of(found))), names)
    return names


def _whole_names(page: Evidence, element: Element) -> str:
    return ", ".join(takewhile(_is_whole_name, names_of(page, element).split(", ")))


def _is_whole_name(text: str) -> bool:
    """Reject phrases that author classes and links also hold: "Guidelines for writers"."""
    spaces = text.count(" ")
    if _DESK_CODE.fullmatch(text):
        return False
    return not spaces or is_full_name(text) or (spaces < 3 and is_body(text))


def _is_by_the_headline(page: Evidence, names: str) -> bool:
    lines = (*page.outline.lines_after[:20], *page.outline.lines_before[:8])
    return first_of(names) in "\n".join(lines)


def _is_in_teaser(element: Element, names: str) -> bool:
    """A teaser is a link or an article of its own, whose heading leads to another page."""
    above = islice(ancestors(element), 5)
    box = next((box for box in above if box.tag in ("a", "article")), None)
    heading = next(iter(box.find(_HEADINGS, 1)), None) if box else None
    if not box or not heading or heading.tag == "h1" or first_of(names) in heading.text():
        return False
    is_linked = box.tag == "a" or bool(heading.find(_ANY_LINK, 1))
    return is_linked and len(box.text().split(maxsplit=80)) < 80


def _credits_the_writer(element: Element) -> bool:
    label, address = label_of(element), element.attributes.get("href") or ""
    if _NOT_THE_NAME.search(label) and "byline" not in label:
        return False
    if _LIST_OF_AUTHORS.search(address) or _LOOKALIKE.search(f"{label} {address}"):
        return False
    return not _follows_other_role(element) and not any(
        near.tag in _OTHERS_TAGS or _OTHERS_WORK.search(label_of(near))
        for near in (element, *islice(ancestors(element), 1))
        if near.tag not in ("body", "article")
    )


def _follows_other_role(element: Element) -> bool:
    """Whether the text before the element credits another role: "Theme by <a rel=author>"."""
    own, parent = element.text().strip(), element.parent
    return bool(own and parent and ends_in_other_role(parent.text().partition(own)[0]))


def _with_co_authors(element: Element) -> list[Element]:
    """The element and similar ones among its siblings or, in a list, in the other items."""
    parent = element.parent
    if not parent:
        return [element]
    near = parent.children()[:_MOST_CO_AUTHORS]
    if parent.tag == "li" and _holds_only(parent, element) and (whole := parent.parent):
        items = whole.children()[:_MOST_CO_AUTHORS]
        near = [child for item in items for child in item.children()[:3]]
    kind = _kind_of(element)
    alike = [other for other in near if other.tag == kind[0] and _kind_of(other) == kind]
    return alike or [element]


def _holds_only(parent: Element, child: Element) -> bool:
    # The extra word may be "and".
    return len(parent.text().split()) <= len(child.text().split()) + 1


def _kind_of(element: Element) -> tuple[object, ...]:
    attributes = element.attributes
    folder = (attributes.get("href") or "").rstrip("/").rpartition("/")[0]
    return element.tag, folder, *map(attributes.get, ("class", "itemprop", "rel"))


def _name_parts(element: Element) -> Sequence[Element]:
    """The descendants marked up as names, or the element itself if they split one full name."""
    first, *others = element.find(_NAME, _MOST_CO_AUTHORS) or [element]
    if not others:
        return [first]
    if not is_full_name(first.text(" ")) and is_full_name(element.text(" ")):
        return [element]
    kind = _kind_of(first)
    alike = (other for other in others if _kind_of(other) == kind)
    return [first, *(other for other in alike if is_person(other.text(" ").strip()))]


def _byline_of(element: Element) -> str:
    if content := element.attributes.get("content"):
        return content
    lines = lines_of(element.text(BREAK)[:3000])
    if len(lines) == 2 and all(line.isalpha() and line.istitle() for line in lines):
        return " ".join(lines)  # A given name and a surname, or a lead-in and a name.
    is_second = len(lines) > 1 and _is_date_or_initials(lines[0], lines[1]) and is_person(lines[1])
    return byline_in(lines[1:] if is_second else lines)


def _is_date_or_initials(line: str, name: str) -> bool:
    """Whether the line is a date, or initials shown in place of an avatar."""
    return line[0].isdigit() or line == "".join(word[0] for word in name.split())

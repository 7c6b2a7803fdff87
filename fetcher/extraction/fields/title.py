"""The title, without the site's name or section. The visible headline shows where to cut."""

import re
from itertools import chain
from string import digits

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.outline import BREAK, Heading
from fetcher.extraction.fields.headline import better_headline
from fetcher.extraction.fields.rules import Found, Rule, json_ld, matches, meta
from fetcher.extraction.markup import Query
from fetcher.extraction.page import MAX_TITLE
from fetcher.extraction.text import letters, repaired

RULES: tuple[Rule, ...] = (
    meta("og:title"),
    meta("twitter:title"),
    meta("citation_title"),
    ("html:title", lambda page: [page.title]),
    json_ld("headline"),
    meta("dc.title", "dcterms.title", "title"),
    ("html:heading", lambda page: [page.outline.headline and page.outline.headline.text]),
    ("json-ld", lambda page: page.graph.about_page("name")),
)

_SEPARATOR = re.compile(
    r"( (?:[-–—·•»«›‹>/\\~*⋆★♥:]|::|--|//|>>) | ?[|｜ǀ│ㅣ﹣]+ ?|(?<=[^\0-\u2e7f])[-_])"
)
_BAR = re.compile("[|｜│ㅣ]|^[-_]$")
_WEAK_SEPARATOR = re.compile(r"(: ?|：| [(\[]|[-_](?=[^\0-\u2e7f]))")
_EDGE_OF_PART = re.compile(f"{_SEPARATOR.pattern}|{_WEAK_SEPARATOR.pattern}")
_HEADINGS = Query("h1 h2")
_KICKER_TAGS = ("span", "small", "div", "p")
_DATE = re.compile(r"\d{1,4}[./-]\d\d?[./-]\d{2,4}")
_PLACEHOLDERS = frozenset({"undefined", "null", "untitled", "untitleddocument", "notitle"})


def title(page: Evidence) -> Found | None:
    candidates = matches(page, RULES, _title)
    first = next(candidates, None)
    if first is None:
        return None
    if page.address.is_home:
        return first
    # Skip a tag that only names the site: it is a site-wide default.
    own = (found for found in chain([first], candidates) if not page.site.include(found.value))
    found = _among_repeats(page, next(own, first))
    if _EDGE_OF_PART.search(found.value):
        cut = _cut_at_headline(page, found.value) or _without_site(page, found.value)
        found = Found(cut, found.source)
    return _chapter(page, found) or better_headline(page, found) or found


def _chapter(page: Evidence, found: Found) -> Found | None:
    """In a manual, a tag or the first heading names the book: "Gears - The Mill Book"."""
    chapter, *rest = _SEPARATOR.split(_title(page.title or "") or "")
    if len(rest) != 2 or rest[1] != found.value or page.site.include(chapter):
        return None
    headings = (each for each in page.root.find(_HEADINGS, 20) if not page.regions.is_aside(each))
    keys = (letters(heading.text()[:MAX_TITLE]).lstrip(digits) for heading in headings)
    return Found(chapter, "html:title") if letters(chapter) in keys else None


def _among_repeats(page: Evidence, found: Found) -> Found:
    """A theme and a plug-in may each write the tag. The page's own is the one that <title> has."""
    repeats = page.metas(found.source)[:5]
    if len(repeats) < 2:
        return found
    titled = letters(page.title or "")
    values = (value for value in map(_title, repeats) if value and not page.site.include(value))
    return Found(next((v for v in values if letters(v) in titled), found.value), found.source)


def _title(text: str) -> str | None:
    return None if text.lower().replace(" ", "") in _PLACEHOLDERS else repaired(text, MAX_TITLE)


def _cut_at_headline(page: Evidence, title: str) -> str | None:
    """The consecutive parts of the title that match the visible headline, if any do."""
    edges = list(_EDGE_OF_PART.finditer(title))[:12]
    if not (headline := page.outline.headline):
        return None
    starts = [0, *(edge.end() for edge in edges)]
    ends = [*(edge.start() for edge in edges), len(title)]
    keys = [letters(title[start:end]) for start, end in zip(starts, ends, strict=True)]
    longest_piece = max(
        headline.element.text(BREAK)[:3000].split(BREAK), key=lambda t: len(t.strip())
    )
    for wanted in (_key_without_kicker(headline), headline.key, letters(longest_piece)):
        for first in range(len(keys)):
            for last in range(first, len(keys)):
                if wanted and "".join(keys[first : last + 1]) == wanted:
                    run = _balanced(title, starts[first], ends[last])
                    if _is_main_part(page, run, title):
                        return run
    return None


def _key_without_kicker(headline: Heading) -> str:
    """The headline's key without its kicker: a topic in a leading element, as newspapers use."""
    first = next(iter(headline.element.children()), None)
    kicker = letters(first.text()[:200]) if first and first.tag in _KICKER_TAGS else ""
    rest = headline.key.removeprefix(kicker)
    return rest if len(rest) > len(kicker) else headline.key


def _balanced(title: str, start: int, end: int) -> str:
    return title[start - 1 if title[:start].endswith(("(", "[")) else start : end]


def _is_main_part(page: Evidence, run: str, title: str) -> bool:
    """Whether `run` is the title proper. Some sites' first heading is their name or a section."""
    rest = _without_site(page, title)
    return run in rest or rest in run or len(run) > len(rest)


def _without_site(page: Evidence, title: str) -> str:
    parts = _SEPARATOR.split(title)  # Text and separators in turn.
    for index in range(2, len(parts), 2):
        tail = "".join(parts[index:])
        is_last = index == len(parts) - 1
        is_site = page.site.include(tail) or page.site.include(parts[index])
        is_site = is_site or page.site.abbreviate(tail)
        if is_site or (is_last and len(tail) < 50 and page.site.resemble(tail)):
            parts = parts[: index - 1]
            break
    if len(parts) > 1 and (page.site.include(parts[0]) or _DATE.fullmatch(parts[0])):
        parts = parts[2:]
    while len(parts) > 1 and _BAR.search(parts[-2]) and _is_label(parts[-1], "".join(parts[:-2])):
        parts = parts[:-2]
    return "".join(parts).strip() if letters("".join(parts)) else title


def _is_label(tail: str, rest: str) -> bool:
    return len(tail) < len(rest) and len(tail.split()) <= 5 and len(tail.encode()) <= 40

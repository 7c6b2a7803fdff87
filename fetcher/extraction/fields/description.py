"""A sentence or two about the page."""

from collections.abc import Iterator

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.fields.rules import Found, Rule, first_match, json_ld, meta, microdata
from fetcher.extraction.markup import Query
from fetcher.extraction.page import MAX_DESCRIPTION
from fetcher.extraction.text import clean_text, letters, repaired

_PARAGRAPHS = Query("p")
_LINKS = Query("a")
_EXCERPT = 300
_PLACEHOLDERS = frozenset({"", "null", "none", "undefined", "description"})


def _paragraphs(page: Evidence, shortest: int) -> Iterator[str | None]:
    for paragraph in page.root.find(_PARAGRAPHS, 150):
        text = clean_text(paragraph.text()[:5000], _EXCERPT) or ""
        # Measured in bytes, because multi-byte scripts say as much in fewer characters.
        if len(text.encode()) >= shortest and not page.regions.is_aside(paragraph):
            linked = sum(len(link.text()) for link in paragraph.find(_LINKS, 30))
            if linked < len(text) * 0.7:
                yield text


RULES: tuple[Rule, ...] = (
    meta("og:description"),
    meta("twitter:description"),
    meta("description"),
    json_ld("description"),
    meta("dc.description", "dcterms.description", "dcterms.abstract", "citation_abstract"),
    microdata("description"),
    ("html:p", lambda page: _paragraphs(page, 80)),
    ("html:p", lambda page: _paragraphs(page, 25)),
)


def description(page: Evidence) -> Found | None:
    return first_match(page, RULES, _description)


def _description(text: str) -> str | None:
    is_placeholder = len(text) < 20 and text.isascii() and letters(text) in _PLACEHOLDERS
    return None if is_placeholder else repaired(text, MAX_DESCRIPTION)

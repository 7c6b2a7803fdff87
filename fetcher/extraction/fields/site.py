"""The site's name and the page's language."""

import re

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.fields.rules import Found, Rule, first_match, json_ld, meta
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import repaired

SITE_NAME_RULES: tuple[Rule, ...] = (
    meta("og:site_name"),
    ("json-ld", lambda page: page.graph.site_names()),
    json_ld("publisher"),
    meta("application-name", "apple-mobile-web-app-title"),
    meta("citation_journal_title"),
    ("html:title", lambda page: [page.site.spelled_in(page.title or "")]),
)
LANGUAGE_RULES: tuple[Rule, ...] = (
    ("html:lang", lambda page: map(page.root.attributes.get, ("lang", "xml:lang"))),
    meta("og:locale"),
    meta("content-language"),
    json_ld("inLanguage", "alternateName"),
    meta("dc.language", "dcterms.language", "citation_language", "language"),
)

_LANGUAGE = re.compile(
    r"\s*([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z])", re.A
)


def site_name(page: Evidence) -> Found | None:
    return first_match(page, SITE_NAME_RULES, _name)


def language(page: Evidence) -> Found | None:
    return first_match(page, LANGUAGE_RULES, _language_tag)


def _name(text: str) -> str | None:
    return None if text.startswith(("http://", "https://")) else repaired(text, MAX_NAME)


def _language_tag(text: str) -> str | None:
    match = _LANGUAGE.match(text[:40].lower())
    if not match or match[1] in ("und", "zxx", "mul"):
        return None
    return "-".join(filter(None, (match[1], (match[2] or "").title(), (match[3] or "").upper())))

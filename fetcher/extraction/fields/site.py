"""The site's name and the page's language."""

import re

from fetcher.extraction.evidence import Evidence
from fetcher.extraction.fields.rules import Found, Rule, first_match, json_ld, matches, meta
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import letters, repaired

SITE_NAME_RULES: tuple[Rule, ...] = (
    meta("og:site_name"),
    (
        "json-ld",
        lambda page: (
            name
            for site in page.graph.of_type("website")
            for name in page.graph.texts(site, "name")
        ),
    ),
    json_ld("publisher"),
    meta("application-name", "apple-mobile-web-app-title"),
    meta("citation_journal_title"),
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
_HOST_NOISE = frozenset({"www", "com", "org", "net", "blog", "news", "wordpress", "blogspot"})


def site_name(page: Evidence) -> Found | None:
    return first_match(page, SITE_NAME_RULES, _name)


def language(page: Evidence) -> Found | None:
    return first_match(page, LANGUAGE_RULES, _language_tag)


class SiteNames:
    """The names that a site goes by, to know them in a title or a byline."""

    def __init__(self, page: Evidence) -> None:
        host = page.address.hostname.removeprefix("www.")
        labels = [label for label in host.split(".")[:-1] if label not in _HOST_NOISE]
        stated = [found.value for found in matches(page, SITE_NAME_RULES, _name)]
        names = [host, *labels, *stated, *page.metas("twitter:site")[:1]]
        self._names = {key for name in names if len(key := _key(name)) > 1}

    def include(self, text: str) -> bool:
        return _key(text) in self._names

    def resemble(self, text: str) -> bool:
        """Whether the text is mostly a name of the site, or a large part of one."""
        key = _key(text)
        return any(
            (name in key and len(name) >= max(3, len(key) / 3))
            or (key in name and len(key) >= max(3, len(name) / 3))
            for name in self._names
        )


def _key(text: str) -> str:
    return letters(text).replace("ä", "ae").replace("ö", "oe").replace("ü", "ue")


def _name(text: str) -> str | None:
    return None if text.startswith(("http://", "https://")) else repaired(text, MAX_NAME)


def _language_tag(text: str) -> str | None:
    match = _LANGUAGE.match(text[:40].lower())
    if not match or match[1] in ("und", "zxx", "mul"):
        return None
    return "-".join(filter(None, (match[1], (match[2] or "").title(), (match[3] or "").upper())))

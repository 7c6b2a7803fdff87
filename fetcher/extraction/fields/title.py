"""The title, without the site's name or section."""

import re

from fetcher.extraction.evidence import Evidence
from fetcher.extraction.fields.rules import Found, Rule, json_ld, matches, meta
from fetcher.extraction.fields.site import SiteNames
from fetcher.extraction.markup import Query
from fetcher.extraction.page import MAX_TITLE
from fetcher.extraction.text import repaired

RULES: tuple[Rule, ...] = (
    meta("og:title"),
    meta("twitter:title"),
    meta("citation_title", "dc.title", "dcterms.title"),
    ("html:title", lambda page: [page.title]),
    json_ld("headline"),
    ("html:h1", lambda page: (h1.text() for h1 in page.root.find(Query("h1")))),
)
_SEPARATOR = re.compile(r" (?:[-–—|·•»]|::) ")


def title(page: Evidence, site: SiteNames) -> Found | None:
    for found in matches(page, RULES, lambda text: repaired(text, MAX_TITLE)):
        last = list(_SEPARATOR.finditer(found.value))[-1:]
        if last and site.resemble(found.value[last[0].end() :]):
            return found._replace(value=found.value[: last[0].start()])
        return found
    return None

"""Who wrote the page."""

from fetcher.extraction.evidence import Evidence
from fetcher.extraction.fields.rules import Found, Rule, first_match, json_ld, meta
from fetcher.extraction.fields.site import SiteNames
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import repaired

RULES: tuple[Rule, ...] = (json_ld("author"), meta("author"))


def author(page: Evidence, site: SiteNames) -> Found | None:
    return first_match(page, RULES, lambda text: repaired(text, MAX_NAME))

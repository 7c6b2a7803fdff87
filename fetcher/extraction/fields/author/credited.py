"""Joins the names from bylines into the card's single `author` string."""

from collections.abc import Iterable

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.fields.author.bylines import names_in
from fetcher.extraction.fields.author.person_names import is_body, is_full_name, is_person


def listed(page: Evidence, bylines: Iterable[str]) -> str:
    """The distinct names in the bylines, joined by commas, without the site's own name."""
    names = {name.casefold(): name for byline in bylines for name in names_in(byline)}
    return ", ".join(name for name in names.values() if not _is_the_site(page, name))


def first_of(names: str) -> str:
    """The first name in a comma-separated list."""
    return names.partition(",")[0]


def _is_the_site(page: Evidence, name: str) -> bool:
    if page.site.include(name):
        return not (is_person(name) and name in page.graph.personal_publishers())
    return " " in name and not (is_full_name(name) or is_body(name)) and page.site.resemble(name)

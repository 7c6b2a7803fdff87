"""The people whom bylines credit, as the one text that a card holds."""

from collections.abc import Iterable

from fetcher.extraction.bylines import names_in
from fetcher.extraction.evidence import Evidence
from fetcher.extraction.names import is_body, is_full_name, is_person


def listed(page: Evidence, bylines: Iterable[str]) -> str:
    """The names in the bylines, less the site's own."""
    names = {name.casefold(): name for byline in bylines for name in names_in(byline)}
    return ", ".join(name for name in names.values() if not _is_the_site(page, name))


def first_of(names: str) -> str:
    return names.partition(",")[0]


def _is_the_site(page: Evidence, name: str) -> bool:
    if page.site.include(name):
        return not (is_person(name) and name in page.graph.personal_publishers())
    return " " in name and not (is_full_name(name) or is_body(name)) and page.site.resemble(name)

"""The page's author. Metadata wins, unless it holds an account name or a site-wide default."""

import re
from collections.abc import Iterable, Iterator

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.fields.author import shown
from fetcher.extraction.fields.author.bylines import lead_in_of
from fetcher.extraction.fields.author.credited import first_of, listed
from fetcher.extraction.fields.author.marked import names_of
from fetcher.extraction.fields.author.person_names import is_body, is_person
from fetcher.extraction.fields.first_post import FirstPost
from fetcher.extraction.fields.rules import Found, Rule, first_match, matches
from fetcher.extraction.page import MAX_NAME
from fetcher.extraction.text import clean_text

_AUTHOR_NAME = re.compile(r"[-.:_](?:authors?|creator)(?:_name)?$|^byl$")
_ACCOUNT = re.compile(r"[a-z0-9_.-]+")


def _from_json_ld(page: Evidence) -> Iterator[str]:
    """Skips works whose headline differs from the first one's, since those are teasers."""
    subjects = page.graph.subjects
    for node in subjects:
        if node.get("headline") in (None, subjects[0].get("headline")):
            bylines = page.graph.texts(node, "author") or page.graph.texts(node, "creator")
            yield listed(page, bylines)


def _from_citation(page: Evidence) -> Iterator[str]:
    if names := page.metas("citation_author")[:30]:
        yield listed(page, (" ".join(name.split(",", 1)[::-1]) for name in names))


def _from_microdata(page: Evidence) -> Iterator[str]:
    return (names_of(page, element) for element in page.items("author"))


def _from_metas(page: Evidence, names: Iterable[str]) -> Iterator[str]:
    """Skips the site's owner, whom author tags often name with a variant of the site's name."""
    for name in names:
        found = listed(page, page.meta[name][:30]) if name in page.meta else ""
        if found and not (page.site.abbreviate(found) or _is_site_owner(page, found)):
            yield found


def _is_site_owner(page: Evidence, name: str) -> bool:
    return " " in name and not _person(name) and page.site.resemble(name)


def _other_names(page: Evidence) -> Iterator[str]:
    return (name for name in page.meta if _AUTHOR_NAME.search(name) and name != "twitter:creator")


def _from_twitter_label(page: Evidence) -> Iterator[str]:
    if any(lead_in_of(label[:50]) for label in page.metas("twitter:label1")):
        yield listed(page, page.metas("twitter:data1")[:1])


RULES: tuple[Rule, ...] = (
    ("meta:citation_author", _from_citation),
    ("json-ld", _from_json_ld),
    ("microdata", _from_microdata),
    ("meta:author", lambda page: _from_metas(page, ["author"])),
    ("meta:author", lambda page: _from_metas(page, _other_names(page))),
    ("twitter:data1", _from_twitter_label),
)


def author(page: Evidence) -> Found | None:
    if page.type == "discussion":
        post = FirstPost(page)
        if (starter := post.author()) or not post.is_on_page:
            return starter
        return first_match(page, shown.RULES, _cleaned)
    doubtful = None
    for found in matches(page, RULES, _cleaned):
        if _is_sure(page, found, after=doubtful):
            return found
        doubtful = doubtful or found
    if page.shows_others_work:
        return doubtful
    if not doubtful or _is_hidden_default(page, doubtful):
        return first_match(page, shown.RULES, _cleaned)
    return first_match(page, shown.BY_THE_HEADLINE, _person) or doubtful


def _is_sure(page: Evidence, found: Found, after: Found | None) -> bool:
    """Whether the value is a person's name that can be trusted.

    Themes put the same author tag on every page, so its name must also be visible on this one.
    """
    if not _person(found.value):
        return False
    must_be_shown = found.source == "meta:author" or after is not None
    return not must_be_shown or _is_shown(page, found.value)


def _is_hidden_default(page: Evidence, found: Found) -> bool:
    """Whether the value is a login name or the site's owner, and is not visible on the page."""
    is_owner = found.source == "meta:author" and (
        is_body(found.value) or page.site.include(found.value.partition(" ")[0])
    )
    if not (is_owner or _ACCOUNT.fullmatch(found.value)) or not page.outline.headline:
        return False
    return not _is_shown(page, found.value)


def _is_shown(page: Evidence, names: str) -> bool:
    name = first_of(names)
    return name in page.outline.pieces or name.upper() in page.outline.pieces


def _person(names: str) -> str | None:
    return _cleaned(names) if is_person(first_of(names)) else None


def _cleaned(names: str) -> str | None:
    return clean_text(names, MAX_NAME)

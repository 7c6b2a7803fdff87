"""Applies a row of the table of sites to a page, before and after the general rules."""

import re
from collections.abc import Iterable, Iterator

from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.markup.selectors import selected_values
from fetcher.extraction.page import (
    MAX_DESCRIPTION,
    MAX_IMAGE_CANDIDATES,
    MAX_NAME,
    MAX_TITLE,
    ImageCandidate,
    Page,
)
from fetcher.extraction.text import letters, repaired
from fetcher.sites import UNKNOWN, Site

SOURCE = "site"

_TITLE_TAGS = ("og:title", "twitter:title", "title")
_DESCRIPTION_TAGS = ("og:description", "twitter:description", "description")
_LIMITS = {"title": MAX_TITLE, "description": MAX_DESCRIPTION, "author": MAX_NAME}
_GUESSED_FIELDS = ("description", "author", "published_at")


def clean_tags(site: Site, page: Evidence) -> bool:
    """Take the site's placeholders and boilerplate out of the tags, so that the next source counts.

    Returns whether every title was a placeholder: the site served its shell, not the page.
    """
    if not (site.placeholders or site.boilerplate) or page.address.path == "/":
        return False
    titles = [*page.metas(*_TITLE_TAGS), page.title or ""]
    is_shell = (
        bool(site.placeholders)
        and all(is_placeholder(site, title) or not repaired(title, MAX_TITLE) for title in titles)
        and not any(map(str.strip, _values(page, site.select.get("title", ()))))
    )
    page.title = _own_words(site, page.title or "")
    for name in page.meta.keys() & {*_TITLE_TAGS, *_DESCRIPTION_TAGS}:
        page.meta[name] = [_own_words(site, content) for content in page.meta[name]]
    return is_shell


def correct(site: Site, evidence: Evidence, page: Page) -> None:
    """Drop what the general rules guessed wrongly on this site, and add what its row selects."""
    if site == UNKNOWN:
        return
    if site.no_guesses:
        _drop_guesses(page)
    elif site.placeholders and evidence.metas(*_DESCRIPTION_TAGS):
        _drop_guess(page, "description")  # Where the tag is a slogan, the text is the site's too.
    for field, selectors in site.select.items():
        values = _values(evidence, selectors)
        if field == "image":
            found = dict.fromkeys(filter(None, map(evidence.absolute, values)))
            images = [ImageCandidate(url, SOURCE) for url in found] + page.images
            page.images = images[:MAX_IMAGE_CANDIDATES]
        elif text := next(filter(None, (repaired(each, _LIMITS[field]) for each in values)), None):
            setattr(page, field, text)
            page.sources[field] = SOURCE
    if site.name and page.sources.get("site_name", "html:").startswith("html:"):
        page.site_name, page.sources["site_name"] = site.name, SOURCE
    page.sources.pop("image", None)
    if page.images:
        page.sources["image"] = page.images[0].source


def is_placeholder(site: Site, text: str) -> bool:
    """Case and punctuation do not count, and a closing * stands for any further words."""
    key = letters(text[:MAX_DESCRIPTION])
    return any(
        key.startswith(letters(each)) if each.endswith("*") else key == letters(each)
        for each in site.placeholders
    )


def _own_words(site: Site, text: str) -> str:
    if is_placeholder(site, text):
        return ""
    for pattern in site.boilerplate:
        text = re.sub(pattern, "", text.strip()[: 2 * MAX_DESCRIPTION])
    return text


def _drop_guesses(page: Page) -> None:
    page.images = [image for image in page.images if not image.source.startswith("html:")]
    for field in _GUESSED_FIELDS:
        _drop_guess(page, field)


def _drop_guess(page: Page, field: str) -> None:
    if page.sources.get(field, "").startswith("html:"):
        setattr(page, field, None)
        del page.sources[field]


def _values(page: Evidence, selectors: Iterable[str]) -> Iterator[str]:
    return (value for selector in selectors for value in selected_values(page.root, selector))

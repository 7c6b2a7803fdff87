"""Reads a page: decodes it, parses it, and asks each field's rules."""

import re

from fetcher.extraction import markup, raw
from fetcher.extraction.evidence import Evidence
from fetcher.extraction.fields import links, media
from fetcher.extraction.fields.author import author
from fetcher.extraction.fields.description import description
from fetcher.extraction.fields.images import images
from fetcher.extraction.fields.published import published_at
from fetcher.extraction.fields.site import language, site_name
from fetcher.extraction.fields.title import title
from fetcher.extraction.page import Page, Reading
from fetcher.extraction.walls import wall_of
from fetcher.failures import Failure

_SCRIPT = re.compile(b"<script", re.IGNORECASE)
_SHELL_TEXT = 200


def read_page(
    body: bytes, url: str, content_type: str = "", parser: str = "lexbor", refresh_header: str = ""
) -> Reading:
    """What any bytes say about the page at `url`, which is the address after redirects."""
    html = markup.as_utf8(body, content_type, url)
    root, was_cut = markup.parse(html, parser)
    evidence = Evidence(root, url)
    if was_cut:
        evidence.warnings.append("The page is cut off or too complex, so only its start was read.")
    page = _page(evidence)
    wall = wall_of(evidence, html)
    is_empty = not (page.title or page.description or page.images)
    return Reading(
        page=page,
        failure=wall or (Failure.NO_METADATA if is_empty else None),
        refresh_url=links.refresh_url(evidence, refresh_header),
        oembed_url=links.oembed_url(evidence),
        is_shell=not wall and _is_shell(evidence, html),
    )


def _page(evidence: Evidence) -> Page:
    texts = {
        "title": title(evidence),
        "description": description(evidence),
        "site_name": site_name(evidence),
        "author": author(evidence),
        "published_at": published_at(evidence),
        "language": language(evidence),
        "canonical_url": links.canonical_url(evidence),
        "icon": links.icon(evidence),
    }
    page = Page(kind=media.kind(evidence), images=images(evidence), feeds=links.feeds(evidence))
    for field, found in texts.items():
        if found:
            setattr(page, field, found.value)
            page.sources[field] = found.source
    if page.images:
        page.sources["image"] = page.images[0].source
    if player := media.embed(evidence):
        page.embed, page.sources["embed"] = player
    page.layers = raw.layers_of(evidence)
    page.warnings = list(dict.fromkeys([*evidence.warnings, *raw.faults_of(evidence)]))
    return page


def _is_shell(evidence: Evidence, html: bytes) -> bool:
    is_tagged = any(value.strip() for value in evidence.metas("og:title", "twitter:title"))
    if is_tagged or evidence.graph.works or not _SCRIPT.search(html):
        return False
    return evidence.says_less_than(_SHELL_TEXT)

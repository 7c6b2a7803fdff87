"""Reads a page: decodes it, parses it, and asks each field's rules."""

import re
from collections.abc import Callable

from fetcher.extraction import facts, markup, raw_layers
from fetcher.extraction.document import onward
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.document.sections import sections_of
from fetcher.extraction.facts.subject import subject_of
from fetcher.extraction.fields import icons, links, media, site_rules
from fetcher.extraction.fields.author import author
from fetcher.extraction.fields.description import description
from fetcher.extraction.fields.images import images
from fetcher.extraction.fields.published import published_at
from fetcher.extraction.fields.site import language, site_name
from fetcher.extraction.fields.title import title
from fetcher.extraction.page import Page, ParsedPage
from fetcher.extraction.walls import wall_of
from fetcher.failures import Failure
from fetcher.sites import Site, site_of

_SCRIPT = re.compile(b"<script", re.IGNORECASE)
_SHELL_TEXT = 200  # A page with less text than this, and no tags, is taken for a script's shell.

# Each gives its field's value and the source of it, or None.
FIELD_RULES: dict[str, Callable[[Evidence], tuple[object, str] | None]] = {
    "description": description,
    "site_name": site_name,
    "author": author,
    "published_at": published_at,
    "language": language,
    "canonical_url": links.canonical_url,
    "embed": media.embed,
}


def read_page(
    body: bytes,
    url: str,
    content_type: str = "",
    parser: str = "lexbor",
    refresh_header: str = "",
    site: Site | None = None,
    with_sections: bool = False,
) -> ParsedPage:
    """Extract the page in `body`, which may be any bytes. `url` is the address after redirects.

    `site` is its row of the table of sites, by default our own.
    """
    html = markup.as_utf8(body, content_type, url)
    root, was_cut = markup.parse(html, parser)
    evidence = Evidence(root, url)
    if was_cut:
        evidence.warnings.append("The page is cut off or too complex, so only its start was read.")
    site = site or site_of(evidence.address.host)
    wall = wall_of(evidence, html, site)
    layers, faults = raw_layers.layers_of(evidence), list(raw_layers.faults_of(evidence))
    is_placeholder = site_rules.clean_tags(site, evidence)  # The layers keep the tags as stated.
    page = _page(evidence)
    site_rules.correct(site, evidence, page)
    page.sections = sections_of(root) if with_sections else None
    page.layers, page.warnings = layers, list(dict.fromkeys([*evidence.warnings, *faults]))
    is_empty = is_placeholder or not (page.title or page.description or page.images)
    if is_placeholder and site.placeholder_means != Failure.NO_METADATA:
        wall = wall or site.placeholder_means
    return ParsedPage(
        page=page,
        failure=wall or (Failure.NO_METADATA if is_empty else None),
        refresh_url=onward.destination(evidence, html, refresh_header, parser, is_wall=bool(wall)),
        oembed_url=links.oembed_url(evidence),
        is_shell=not wall and (is_placeholder or _is_shell(evidence, html)),
    )


def _page(evidence: Evidence) -> Page:
    page = Page(kind=media.kind(evidence), images=images(evidence), feeds=links.feeds(evidence))
    if headline := title(evidence):
        page.title, page.sources["title"] = headline
    # The main thing is known by the title, and its type decides whose name and date count.
    subject = subject_of(evidence, page.title or "")
    evidence.type = subject.type
    for field, rule in FIELD_RULES.items():
        if found := rule(evidence):
            value, page.sources[field] = found
            setattr(page, field, value)
    icons.add_to(page, evidence)
    facts.add_to(page, subject)
    if page.images:
        page.sources["image"] = page.images[0].source
    return page


def _is_shell(evidence: Evidence, html: bytes) -> bool:
    if evidence.describes_itself or not _SCRIPT.search(html):
        return False
    return evidence.says_less_than(_SHELL_TEXT)

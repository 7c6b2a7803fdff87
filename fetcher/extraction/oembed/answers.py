"""Merges an oEmbed response into a parsed page. The provider's HTML is read, never passed on."""

import re
from typing import Any
from xml.etree import ElementTree

import msgspec
from msgspec.structs import replace

from fetcher.extraction import markup, raw_bounds, raw_layers
from fetcher.extraction.addresses import parts_of, player_address, web_address
from fetcher.extraction.facts.durations import read_duration
from fetcher.extraction.fields.images import pixels
from fetcher.extraction.fields.site_rules import is_placeholder
from fetcher.extraction.markup import Element, Query
from fetcher.extraction.page import (
    MAX_DESCRIPTION,
    MAX_IMAGE_CANDIDATES,
    MAX_NAME,
    MAX_TITLE,
    Details,
    Embed,
    ImageCandidate,
    Page,
    ParsedPage,
)
from fetcher.extraction.text import clean_text, letters, repaired
from fetcher.extraction.url_titles import last_segment
from fetcher.sites import Site, site_of

Answer = dict[str, Any]

_SOURCE = "oembed"
_TEXT_FIELDS = ("title", "description", "author", "site_name")
_USELESS = "The oEmbed answer holds nothing for a card."
_MAX_HTML = 20_000
_SHORT_TITLE = 100


def with_oembed(
    reading: ParsedPage | None,
    body: bytes,
    url: str,
    endpoint: str,
    parser: str = "lexbor",
    site: Site | None = None,
) -> ParsedPage | None:
    """Fill the parsed page's gaps from the oEmbed response, or replace a wall or a failed page."""
    answer = _decoded(body)
    site = site or site_of(parts_of(url).host)
    offered = _page_of(answer, site, url, endpoint, parser)
    is_usable = reading is not None and reading.failure is None
    if not (offered.title or offered.images or (is_usable and offered.embed)):
        if reading is None:
            return None
        page = replace(reading.page)
        page.warn(_USELESS)
        return replace(reading, page=page)
    if reading is not None and is_usable:
        page = _merged(reading.page, offered, is_shell=reading.is_shell, leads=site.oembed_leads)
    else:
        icon = f"{parts_of(url).origin}/favicon.ico"
        blank = Page(icon=icon, sources={"icon": "favicon.ico"}, layers=raw_layers.empty_layers())
        page = _merged(blank, offered, is_shell=True)
    page.layers = raw_bounds.bounded(page.layers | {"oembed": answer})
    return ParsedPage(page=page, oembed_url=reading.oembed_url if reading else None)


def _decoded(body: bytes) -> Answer:
    text = body.decode("utf-8-sig", "replace").lstrip()
    try:
        answer = _from_xml(body) if text.startswith("<") else msgspec.json.decode(text)
    except (ValueError, LookupError, RecursionError, ElementTree.ParseError):
        return {}
    return answer if isinstance(answer, dict) else {}


def _from_xml(body: bytes) -> Answer:
    """Expat reads no external entities, and limits the expansion of others."""
    root = ElementTree.fromstring(body.lstrip())
    return {child.tag: child.text or "" for child in root} if root.tag == "oembed" else {}


def _page_of(answer: Answer, site: Site, url: str, endpoint: str, parser: str) -> Page:
    def text(key: str) -> str:
        value = answer.get(key)
        return value if isinstance(value, str) else ""

    html, _ = markup.parse(text("html")[:_MAX_HTML].encode(errors="replace"), parser)
    references = [text("url") if text("type") == "photo" else "", text("thumbnail_url")]
    addresses = dict.fromkeys(web_address(reference, endpoint) for reference in references)
    page = Page(
        title=repaired(text("title"), MAX_TITLE),
        description=repaired(text("description"), MAX_DESCRIPTION),
        author=repaired(text("author_name"), MAX_NAME),
        site_name=site.name or repaired(text("provider_name"), MAX_NAME),
        images=[ImageCandidate(address, _SOURCE) for address in addresses if address],
        embed=_embed(answer, html, site, url, endpoint),
    )
    if page.title and is_placeholder(site, page.title):
        page.title = None
    if not page.title and (post := _quoted_text(html) or _timeline_name(html)):
        page.title = clean_text(post, _SHORT_TITLE)
        page.type = "post"
        page.description = page.description or (post if post != page.title else None)
    if page.embed:
        page.kind = site.kind or ("video" if text("type") == "video" else "page")
    if page.kind == "video" or page.kind == "audio":
        page.type = page.kind
        page.details = Details(duration=read_duration(str(answer.get("duration", ""))))
    return page


def _quoted_text(html: Element) -> str | None:
    """The text of a social media post, which has no title and comes as a <blockquote>."""
    html.clear_document_of(("script", "style"))
    quotes = html.find(Query("blockquote"))
    parts = [*quotes[0].find(Query("p")), quotes[0]] if quotes else []
    return clean_text(parts[0].text(), MAX_DESCRIPTION) if parts else None


def _timeline_name(html: Element) -> str | None:
    """A profile comes as a link, such as "Posts by Odile", that a script makes a timeline of."""
    links = html.find(Query(class_="timeline"))
    return clean_text(links[0].text(), MAX_TITLE) if links and links[0].tag == "a" else None


def _embed(answer: Answer, html: Element, site: Site, url: str, endpoint: str) -> Embed | None:
    frames = html.find(Query("iframe"))
    frame = frames[0].attributes if frames else {}
    if "wp-embedded-content" in (frame.get("class") or ""):
        return None
    reference = frame.get("src")
    player, number = site.player, last_segment(url)
    if not reference and player and re.fullmatch("[0-9]+", number):
        reference = player + number
    if not (address := player_address(reference, endpoint)):
        return None
    width, height = (
        pixels(answer.get(side)) or pixels(frame.get(side)) for side in ("width", "height")
    )
    return Embed(address, width, height)


def _merged(own: Page, offered: Page, *, is_shell: bool, leads: bool = False) -> Page:
    """Merge the two. The page's own values win, unless they are generic or the answer `leads`."""
    is_generic = leads or is_shell or letters(own.title or "") == letters(offered.site_name or "")
    page = replace(own, sources=dict(own.sources))
    if is_shell and offered.title and letters(offered.title) not in letters(own.title or ""):
        page.description = None  # It is about the application, like the shell's title.
        page.sources.pop("description", None)
    for field in (*_TEXT_FIELDS, "embed"):
        value = getattr(offered, field)
        is_guess = own.sources.get(field, "").startswith("html:") and field != "title"
        if value and (is_generic or is_guess or not getattr(own, field)):
            setattr(page, field, value)
            page.sources[field] = _SOURCE
    stated = [] if is_generic else [image for image in own.images if image.source != "html:img"]
    images: dict[str, ImageCandidate] = {}
    for image in (*stated, *offered.images, *own.images):
        images.setdefault(image.url, image)
    page.images = list(images.values())[:MAX_IMAGE_CANDIDATES]
    if page.images:
        page.sources["image"] = page.images[0].source
    if page.kind == "page":
        page.kind = offered.kind
    _add_facts(page, offered)
    return page


def _add_facts(page: Page, offered: Page) -> None:
    """Believe the provider's type over an Open Graph tag, but not over structured data."""
    if offered.type and page.sources.get("type", "og:type") == "og:type":
        page.type, page.sources["type"] = offered.type, _SOURCE
    if offered.details.duration and not page.details.duration and page.type == offered.type:
        page.details = replace(page.details, duration=offered.details.duration)
        page.sources["duration"] = _SOURCE

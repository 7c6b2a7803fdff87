"""Decodes HTML bytes and parses them into a tree, with Lexbor or html5lib."""

from codecs import BOM_UTF8

from w3lib.encoding import html_encoding, html_to_unicode

from fetcher.extraction.markup import limits
from fetcher.extraction.markup.element import Element, Query
from fetcher.extraction.markup.lexbor import LexborElement
from fetcher.extraction.markup.slimming import slimmed

__all__ = ["Element", "Query", "as_utf8", "parse"]

MAX_BYTES = 16 * 1024 * 1024  # The most that LINKCARD_MAX_PAGE_BYTES may be.


def as_utf8(body: bytes, content_type: str, url: str) -> bytes:
    """Decodes as browsers do: by byte order mark, header, meta tag, UTF-8, then detection."""
    body = body[:MAX_BYTES]
    if html_encoding(content_type, body, url=url) == "utf-8":
        return body.removeprefix(BOM_UTF8)  # Broken bytes are replaced when a value is read.
    return html_to_unicode(content_type, body, url=url)[1].encode(errors="replace")


def parse(html: bytes, parser: str) -> tuple[Element, bool]:
    """Parse UTF-8 HTML. Returns the root element, and whether the document was truncated."""
    if parser == "lexbor":
        html, was_cut = limits.for_lexbor(slimmed(html))
        return LexborElement.parse(html), was_cut
    if parser == "html5lib":
        from fetcher.extraction.markup.soup import SoupElement  # Slow to import, and seldom used.

        html, was_cut = limits.for_html5lib(slimmed(html))
        return SoupElement.parse(html), was_cut
    raise ValueError(f"The parser must be lexbor or html5lib, not {parser!r}.")

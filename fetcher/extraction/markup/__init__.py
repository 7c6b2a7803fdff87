"""From bytes to a tree, by either of two parsers."""

from w3lib.encoding import html_to_unicode

from fetcher.extraction.markup import limits
from fetcher.extraction.markup.element import Element, Query
from fetcher.extraction.markup.lexbor import LexborElement

__all__ = ["Element", "Query", "decode", "parse"]

MAX_BYTES = 2 * 1024 * 1024


def decode(body: bytes, content_type: str, url: str) -> str:
    """As browsers do: by byte order mark, header, meta tag, UTF-8, and then by detection."""
    return html_to_unicode(content_type, body[:MAX_BYTES], url=url)[1]


def parse(html: str, parser: str) -> tuple[Element, bool]:
    """The root element, and whether the document had to be cut short."""
    if parser == "lexbor":
        html, was_cut = limits.for_lexbor(html)
        return LexborElement.parse(html), was_cut
    if parser == "html5lib":
        from fetcher.extraction.markup.soup import SoupElement  # Slow to import, and seldom used.

        html, was_cut = limits.for_html5lib(html)
        return SoupElement.parse(html), was_cut
    raise ValueError(f"The parser must be lexbor or html5lib, not {parser!r}.")

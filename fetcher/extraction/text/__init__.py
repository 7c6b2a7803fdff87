"""Cleans untrusted text into plain, single-line text."""

import html
import re
from html.entities import html5

from ftfy import fix_encoding
from wcwidth import grapheme_boundary_before

from fetcher.extraction.text.junk import without_junk
from fetcher.extraction.text.rich_text import without_tags

# Controls that are not white space, bidi overrides and isolates, surrogates, non-characters.
_UNSAFE = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2066-\u206f"
    "\ud800-\udfff\ufeff\ufff9-\ufffb\ufffe\uffff]"
)
_INVISIBLE = " \u00ad\u034f\u061c\u115f\u1160\u200c\u200d\u200e\u200f\u2060\u2800\u3164\uffa0"
_ENTITY = re.compile(r"&(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z][a-zA-Z0-9]{1,30};)")
_MOJIBAKE = re.compile("[ÂÃÐÑâð][\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]")
_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASCII_NON_LETTERS = bytes(code for code in range(128) if not chr(code).isalnum())
_LONGEST_WORD = 30
_LONGEST_INPUT = 20_000


def clean_text(text: str, limit: int) -> str | None:
    """One line of at most `limit` characters that is safe to show, or None if nothing is left."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = " ".join(_UNSAFE.sub("", text).split())
    if len(text) > limit:
        text = _shortened(text, limit)
    return text if text.strip(_INVISIBLE) else None


def repaired(text: str, limit: int) -> str | None:
    """Like `clean_text`, for a text that a site states. None if it is junk.

    Repairs double escaping and double encoding (mojibake), and removes rich text's tags.
    """
    text = text.lstrip()[:_LONGEST_INPUT]
    if "&" in text:
        text = _ENTITY.sub(_character, text)
    if "<" in text and (words := without_tags(text)) != text:
        text = _ENTITY.sub(_character, words)  # Rich text has escapes of its own.
    if _MOJIBAKE.search(text):
        text = fix_encoding(text)
    line = clean_text(text.replace("\u00ad", ""), limit)
    return line and without_junk(line)


def letters(text: str) -> str:
    """A comparison key: the text's letters and digits, in lower case."""
    if text.isascii():
        return text.encode().translate(None, _ASCII_NON_LETTERS).decode().lower()
    return _NOT_A_LETTER.sub("", text.casefold())


def _character(entity: re.Match[str]) -> str:
    is_known = entity[1].startswith("#") or entity[1] in html5
    return html.unescape(entity[0]) if is_known else entity[0]


def _shortened(text: str, limit: int) -> str:
    if limit < 1:
        return ""
    space = text.rfind(" ", max(limit - _LONGEST_WORD, limit // 2), limit)
    end = grapheme_boundary_before(text, (space if space > 0 else limit - 1) + 1)
    return text[:end].rstrip(" ,;:") + "…"

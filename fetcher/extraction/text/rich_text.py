"""Removes the tags of rich text that a publishing system put where plain text belongs."""

import re
from itertools import pairwise

from fetcher.extraction.text.junk import speaks_of_code

_BLOCKS = frozenset(
    "p div br hr ul ol li dl dt dd h1 h2 h3 h4 h5 h6 blockquote pre table tbody thead tr td th "
    "figure figcaption section article center img".split()
)
_INLINE = frozenset(
    "a b i u s em strong span font small big sub sup mark code cite abbr del ins wbr o:p".split()
)
_TAG = re.compile(r"<(/?)([a-z][\w:-]{0,20})(\s[^<>]{0,2000})?/?>", re.IGNORECASE)
_OPENING_BLOCK = re.compile(r"<!--|<(?:p|div|h\d|ul|style)(?:>(?!:| [a-z])|\s+[\w-]+=)", re.I)
_HIDDEN = re.compile(r"<!--.{0,2000}?-->|<(script|style)\b.{0,5000}?</\1>", re.I | re.DOTALL)
_CUT_TAG = re.compile(r"</?[a-z][^<>]{0,2000}$", re.IGNORECASE)


def without_tags(text: str) -> str:
    """The words of rich text. A text that only mentions a tag, or quotes code, is unchanged."""
    if _OPENING_BLOCK.match(text):
        return _CUT_TAG.sub("", _TAG.sub(_gap, _HIDDEN.sub(" ", text)))
    tags = list(_TAG.finditer(text))
    names = {tag[2].lower() for tag in tags}
    if not tags or names - _BLOCKS - _INLINE:
        return text
    is_formatted = any(tag[1] for tag in tags) or "br" in names or any(map(_is_link, tags))
    words = _CUT_TAG.sub("", _TAG.sub(_gap, text))
    return words if is_formatted and (_encloses_text(tags) or not speaks_of_code(words)) else text


def _is_link(tag: re.Match[str]) -> bool:
    return tag[2].lower() in ("a", "img") and '="' in (tag[3] or "")


def _encloses_text(tags: list[re.Match[str]]) -> bool:
    pairs = pairwise(tags)
    return any(not one[1] and other[1] and one.end() < other.start() for one, other in pairs)


def _gap(tag: re.Match[str]) -> str:
    return "" if tag[2].lower() in _INLINE else " "

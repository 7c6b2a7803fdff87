"""Truncates a pathological document before a parser sees it.

HTML parsers are quadratic in the depth of nesting, the attributes of one tag and the formatting
tags left open. The scans here are linear and estimate that work. They are only estimates, so the
decoder's time limit remains the last defence.
"""

import re
from dataclasses import dataclass
from itertools import islice

from fetcher.extraction.markup.nesting import FORMATTING, OpenElements


@dataclass(frozen=True)
class ParseLimits:
    """The most work that a parser may be given."""

    tags: int
    steps: int  # Estimated parser steps over open elements and attributes.


LEXBOR = ParseLimits(tags=50_000, steps=20_000_000)
HTML5LIB = ParseLimits(tags=6_000, steps=600_000)
MAX_ATTRIBUTES = 128

_FEW_TAGS = 5_000  # However these nest, Lexbor is quick.
_FEW_REOPENINGS = 500_000
_SMALL = 300_000
_STRIDE = 1_000
_HARMLESS_REST = 500
_STEPS_PER_ATTRIBUTE = 20
_HTML5LIB_BYTES = 500_000

_END_OF_ANY_TEXT = b"<!----></script></style></textarea></title>"
_ATTRIBUTE = rb"""[\s/]*+[^\s/>][^\s/>=]{0,99}+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_REST_OF_TAG = rb"(?:%b){0,%d}+[\s/]*+>" % (_ATTRIBUTE, MAX_ATTRIBUTES)
_NAME = rb"/?[a-z][^\s/>]{0,99}+"
_COMMENT = rb"<!--(?:-?>|(?:[^-]++|-(?!-!?>))*+(?:--!?>)?)"
_NOT_MARKUP = _COMMENT + b"".join(
    rb"|<%b(?=[\s/>])%b(?:[^<]++|<(?!/%b))*+" % (name, _REST_OF_TAG, name)
    for name in (b"script", b"style")
)
_TOKEN = re.compile(rb"%b|<(?P<name>%b)(?P<rest>%b)?" % (_NOT_MARKUP, _NAME, _REST_OF_TAG), re.I)
_WELL_FORMED_START = re.compile(
    rb"(?:[^<]++|%b|<%b%b|<(?!/?[a-z]))*+" % (_NOT_MARKUP, _NAME, _REST_OF_TAG), re.I
)
_CROWDED_TAG = re.compile(rb"<%b(?:%b){%d}" % (_NAME, _ATTRIBUTE, MAX_ATTRIBUTES + 1), re.I)
_FORMATTING_TAG = re.compile(rb"<(?=[bcefhinstu])(?:%b)[\s/]" % b"|".join(FORMATTING), re.I)
_ATTRIBUTES = re.compile(_ATTRIBUTE)
# Input that html5lib reads one character at a time, and the most of each that is allowed.
_SLOW_FOR_HTML5LIB = (
    (re.compile(rb"[<&\0]"), 14_000),
    (re.compile(rb"-"), 60_000),
    (re.compile(rb"<!doctype[^>]{500}", re.I), 0),
)
_METADATA = re.compile(
    rb"<meta\s[^<>]{1,2000}+>|<script[^<>]{0,200}ld\+json[^<>]{0,200}+>[^<]{1,50000}+</script>",
    re.I,
)


def for_lexbor(html: bytes) -> tuple[bytes, bool]:
    """Truncate the document to Lexbor's budget. Also returns whether it was truncated."""
    if not _nests_harmlessly(html):
        return _cut(html, _affordable_length(html, LEXBOR))
    # The full scan costs as much as parsing, so most real pages get only a quick check.
    if len(html) > _SMALL or _has_crowded_tag(html):
        return _cut(html, _well_formed_length(html))
    return html, False


def for_html5lib(html: bytes) -> tuple[bytes, bool]:
    """Like `for_lexbor`, with a length limit too, since html5lib is slow on any long input."""
    html, was_cut = for_lexbor(html)
    start = html[:_HTML5LIB_BYTES]
    for slow, affordable in _SLOW_FOR_HTML5LIB:
        if excess := next(islice(slow.finditer(start), affordable, None), None):
            start = start[: excess.start()]
    html, was_cut_again = _cut(html, _affordable_length(start, HTML5LIB))
    return html, was_cut or was_cut_again


def _has_crowded_tag(html: bytes) -> bool:
    """Whether a tag has too many attributes. Checks only long stretches without a ">"."""
    position = 0
    while position < len(html):
        end = html.find(b">", position)
        end = len(html) if end < 0 else end
        if end - position > _STRIDE:
            start = html.find(b"<", html.rfind(b">", 0, position) + 1, end)
            if start >= 0 and _CROWDED_TAG.match(html, start):
                return True
        position = end + _STRIDE
    return False


def _nests_harmlessly(html: bytes) -> bool:
    tags = html.count(b"<")
    if (tags // 2) ** 2 <= _FEW_REOPENINGS:
        return True
    return tags <= _FEW_TAGS and tags * len(_FORMATTING_TAG.findall(html)) <= _FEW_REOPENINGS


def _well_formed_length(html: bytes) -> int:
    """The length up to the first tag that has too many attributes or is unterminated."""
    well_formed = _WELL_FORMED_START.match(html)
    return well_formed.end() if well_formed else 0


def _affordable_length(html: bytes, budget: ParseLimits) -> int:
    open_elements = OpenElements()
    steps = 0
    for count, token in enumerate(_TOKEN.finditer(html)):
        name, rest = token.group("name", "rest")
        if name and not rest:  # It has too many attributes, or no end.
            return token.start()
        if name:
            steps += open_elements.meet(name.lower(), rest)
            if len(rest) > 8:
                steps += _STEPS_PER_ATTRIBUTE * len(_ATTRIBUTES.findall(rest))
        if count >= budget.tags or steps > budget.steps:
            return token.start()
    return len(html)


def _cut(html: bytes, length: int) -> tuple[bytes, bool]:
    """Truncate to `length`, but keep later metadata, which a long page may have at its end."""
    if len(html) - length < _HARMLESS_REST:
        return html, False
    late = b"".join(tag[0] for tag in islice(_METADATA.finditer(html, length), 60))[:60_000]
    return html[:length] + _END_OF_ANY_TEXT + late[: _well_formed_length(late)], True

"""Cuts an absurd document short before a parser sees it.

HTML parsers are quadratic in the depth of nesting, the attributes of one tag and the formatting
tags left open. The scans here are linear and estimate that work. They are no parser, so the
time limit of the process remains the last defence.
"""

import re
from dataclasses import dataclass
from itertools import islice

from fetcher.extraction.markup.nesting import FORMATTING, OpenElements


@dataclass(frozen=True)
class Budget:
    tags: int
    steps: int  # Through open elements and attributes.


LEXBOR = Budget(tags=60_000, steps=20_000_000)
HTML5LIB = Budget(tags=8_000, steps=600_000)
MAX_ATTRIBUTES = 128

_FEW_TAGS = 5_000  # However these nest, Lexbor is quick.
_FEW_REOPENINGS = 500_000
_SMALL = 300_000
_STRIDE = 1_000
_STEPS_PER_ATTRIBUTE = 20
_HTML5LIB_CHARACTERS = 700_000
_HTML5LIB_STOPS = 40_000

_FLAGS = re.IGNORECASE | re.ASCII
_ATTRIBUTE = r"""[\s/]*+[^\s/>][^\s/>=]*+(?:\s*+=\s*+(?:"[^"]*+"|'[^']*+'|[^\s>]*+))?+"""
_REST_OF_TAG = rf"(?:{_ATTRIBUTE}){{0,{MAX_ATTRIBUTES}}}+[\s/]*+>"
_COMMENT = r"<!--(?:-?>|(?:[^-]++|-(?!-!?>))*+(?:--!?>)?)"
_RAW_TEXT = "|".join(
    rf"<{name}(?=[\s/>]){_REST_OF_TAG}(?:[^<]++|<(?!/{name}))*+" for name in ("script", "style")
)
_TOKEN = re.compile(
    rf"{_COMMENT}|(?P<raw>{_RAW_TEXT})|<(?P<name>/?[a-z][^\s/>]*+)(?P<rest>{_REST_OF_TAG})?", _FLAGS
)
_SOUND_START = re.compile(
    rf"(?:[^<]++|{_COMMENT}|{_RAW_TEXT}|</?[a-z][^\s/>]*+{_REST_OF_TAG}|<(?!/?[a-z]))*+", _FLAGS
)
_FORMATTING_TAG = re.compile(rf"<(?=[bcefhinstu])(?:{'|'.join(sorted(FORMATTING))})[\s/]", _FLAGS)
_CROWDED_TAG = re.compile(rf"<[a-z][^\s/>]*+(?:{_ATTRIBUTE}){{{MAX_ATTRIBUTES + 1}}}", _FLAGS)
_ATTRIBUTES = re.compile(_ATTRIBUTE, _FLAGS)
_STOP = re.compile("[<&\0]")  # Where html5lib's tokenizer leaves its fast loop.
_METADATA = re.compile(
    r"<meta\s[^<>]{1,2000}+>|<script[^<>]{0,200}ld\+json[^<>]{0,200}+>[^<]{1,50000}+</script>",
    _FLAGS,
)


def for_lexbor(html: str) -> tuple[str, bool]:
    """The document as Lexbor can afford it, and whether that is less than all."""
    if not _nests_harmlessly(html):
        return _cut(html, _affordable_length(html, LEXBOR))
    # The exact scan costs as much as parsing, so most real pages get a quick look instead.
    if len(html) > _SMALL or _has_crowded_tag(html):
        return _cut(html, _sound_length(html))
    return html, False


def for_html5lib(html: str) -> tuple[str, bool]:
    """Likewise for html5lib, for which length alone is a cost."""
    html, was_cut = for_lexbor(html)
    html = _TOKEN.sub(_without_code, html)
    start = html[:_HTML5LIB_CHARACTERS]
    if stop := next(islice(_STOP.finditer(start), _HTML5LIB_STOPS, None), None):
        start = start[: stop.start()]
    html, was_cut_again = _cut(html, _affordable_length(start, HTML5LIB))
    return html, was_cut or was_cut_again


def _has_crowded_tag(html: str) -> bool:
    """Looks only where the text runs on for long without a ">"."""
    position = 0
    while position < len(html):
        end = html.find(">", position)
        end = len(html) if end < 0 else end
        if end - position > _STRIDE:
            start = html.find("<", html.rfind(">", 0, position) + 1, end)
            if start >= 0 and _CROWDED_TAG.match(html, start):
                return True
        position = end + _STRIDE
    return False


def _nests_harmlessly(html: str) -> bool:
    tags = html.count("<")
    if (tags // 2) ** 2 <= _FEW_REOPENINGS:
        return True
    return tags <= _FEW_TAGS and tags * len(_FORMATTING_TAG.findall(html)) <= _FEW_REOPENINGS


def _sound_length(html: str) -> int:
    """Up to the first tag that has too many attributes, or no end."""
    sound = _SOUND_START.match(html)
    return sound.end() if sound else 0


def _affordable_length(html: str, budget: Budget) -> int:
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


def _without_code(token: re.Match[str]) -> str:
    if token["name"]:
        return token[0]
    if not token["raw"]:
        return "<!---->"
    start = token[0][: token[0].index(">") + 1]
    if "ld+json" in start.lower():
        return token[0]
    return "<script>" if start.lower().startswith("<script") else "<style>"


def _cut(html: str, length: int) -> tuple[str, bool]:
    """A long page may well keep its metadata at the end, so that is carried over."""
    if length == len(html):
        return html, False
    late = "".join(tag[0] for tag in islice(_METADATA.finditer(html, length), 60))[:60_000]
    return html[:length] + late[: _sound_length(late)], True

"""Finding the links in a message."""

import bisect
import itertools
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from linkify_it import LinkifyIt

from fetcher import links, urls

MAX_EXAMINED = 64_000  # Characters of link-like words. Further ones only count as skipped.
MAX_WORD_LENGTH = urls.MAX_URL_LENGTH + 100

# Without a scheme, "README.md" is no link, but "www.x.de", "x.de/a" and "x.com" are.
_LINK_LIKE = re.compile(r"https?://|www\.|\.[^\W\d]{2,24}/|\.(?:com|org|net)\b", re.IGNORECASE)
# Chat markup such as <link|label>, and punctuation of scripts that put no space after a link.
_WORD = re.compile(r"[^\s<>|`\"。、，！？；：（）「」『』【】《》]+")
_EMPHASISED = re.compile(r"([*_~]{1,3})(.+?)[*_~]{1,3}[.,;:!?]?")
_SCHEME = re.compile(r"(?<![!-~])https?://", re.IGNORECASE)


class FoundLinks(NamedTuple):
    inputs: list[str]  # As written, in order.
    skipped: int


def find(text: str, most: int) -> FoundLinks:
    """The first `most` distinct links in the text, and how many more were skipped."""
    distinct = dict.fromkeys(_WORD.findall(text))
    words = [word for word in distinct if len(word) <= MAX_WORD_LENGTH and _LINK_LIKE.search(word)]
    examined = bisect.bisect(list(itertools.accumulate(map(len, words))), MAX_EXAMINED)
    written: dict[str, str] = {}
    for candidate in _candidates(words[:examined]):
        with suppress(urls.InvalidURL):
            written.setdefault(links.parse_link(candidate).url, candidate)
    inputs = list(written.values())
    return FoundLinks(inputs[:most], len(inputs[most:]) + len(words[examined:]))


def _candidates(words: list[str]) -> Iterator[str]:
    linkify = LinkifyIt(options={"fuzzy_email": True})  # Holds state, so it is not shared.
    for word in words:
        for match in linkify.match(_unwrapped(word)) or ():
            if match.schema in ("http:", "https:", "") and _LINK_LIKE.search(match.raw):
                yield match.raw


def _unwrapped(word: str) -> str:
    """Strip emphasis marks, and put a space before a scheme that directly follows other text."""
    if emphasised := _EMPHASISED.fullmatch(word):
        word = emphasised[2]
    return _SCHEME.sub(r" \g<0>", word, count=1)

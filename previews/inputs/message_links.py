"""The distinct links of a message, found within a budget of work."""

from contextlib import suppress
from typing import NamedTuple

from fetcher import linkify, links, urls
from fetcher.linkify import Markup, Span

MAX_EXAMINED = 64_000  # Characters of link-like words. Further ones only count as skipped.


class FoundLinks(NamedTuple):
    inputs: list[str]  # As written, in order.
    skipped: int


def find(text: str, most: int) -> FoundLinks:
    """The first `most` distinct links in the text, and how many more were skipped."""
    spans, skipped = locate(text, most)
    return FoundLinks([span.text for span in spans], skipped)


def locate(text: str, most: int, markup: Markup = "plain") -> tuple[list[Span], int]:
    """Like `find`, with the place where each link is first written."""
    words: dict[str, Span] = {}
    for word in linkify.link_like_words(text, markup):
        words.setdefault(word.text, word)
    by_url: dict[str, Span] = {}
    examined = unexamined = 0
    for word in words.values():
        examined += len(word.text)
        if examined > MAX_EXAMINED:
            unexamined += 1
            continue
        for span in linkify.links_in_word(word, text):
            with suppress(urls.InvalidURL):
                by_url.setdefault(links.parse_link(span.text).url, span)
    spans = list(by_url.values())
    return spans[:most], len(spans[most:]) + unexamined

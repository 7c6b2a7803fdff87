"""Finds links in text that people wrote: chat messages, reports and notes."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from fetcher import urls
from fetcher.linkify import boundaries, hosts, masking

Markup = Literal["plain", "markdown"]

MAX_WORD_LENGTH = urls.MAX_URL_LENGTH + 100
MAX_LINKS_IN_WORD = 100  # Each costs a pass over the rest of the word.

# Text between characters that no link holds: spaces, controls, direction marks, quoting, and the
# punctuation that is written without a space after it.
_WORD = re.compile(
    r"[^\s\x00-\x1f\x7f\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    r"<>`\"\\…—。、，．！？；：｡､]+"
)
_LINK_LIKE = re.compile(r"://|[^.]\.[^\W\d_]\S")
_DEFANGED_SCHEME = re.compile(r"\bh(?:xx|\*\*)p(?=s?\[?:)", re.IGNORECASE)
_DEFANGED_DOT = re.compile(r" ?\[(?:\.|dot)\] ?|\((?:\.|dot)\)|\{(?:\.|dot)\}", re.IGNORECASE)
_DEFANGED_MARK = re.compile(r"\[(://|:|/)\]")


class Span(NamedTuple):
    """A part of a text, which is `text[start:end]` of the whole."""

    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def scan(text: str, markup: Markup = "plain") -> Iterator[Span]:
    """Every http(s) link in the text, as it is written. Some may still fail to parse."""
    for word in link_like_words(text, markup):
        yield from links_in_word(word, text)


def link_like_words(text: str, markup: Markup = "plain") -> Iterator[Span]:
    """The words that may hold links. This costs far less than looking into them."""
    if markup == "markdown":
        text = masking.without_markdown_labels(masking.without_code(text))
    for word in _WORD.finditer(masking.without_chat_labels(text)):
        if len(word[0]) <= MAX_WORD_LENGTH and _LINK_LIKE.search(word[0]):
            yield Span(word[0], word.start())


def links_in_word(word: Span, text: str) -> Iterator[Span]:
    """The links in one word of the text."""
    position = 0
    for _ in range(MAX_LINKS_IN_WORD):
        origin = hosts.ORIGIN.search(word.text, position)
        if origin is None:
            return
        start = word.start + origin.start()
        before = text[max(0, start - boundaries.CONTEXT) : start]
        path = boundaries.path_in(word.text[origin.end() :], before)
        position = origin.end() + len(path)
        if hosts.is_link(origin, path):
            yield Span(origin[0] + path, start)


def pasted_links(text: str) -> list[str]:
    """The distinct links in what staff pasted, which may be a sentence, Markdown or defanged.

    A single word in which none is found, such as `10.0.0.1/a` or `invoice.zip`, is taken as one.
    """
    text = masking.without_markdown_labels(refang(text))
    found = list(dict.fromkeys(link.text for link in scan(text)))
    words = text.split()
    return found if found or len(words) != 1 else [words[0].strip("<>()\"'“”`.,;")]


def refang(text: str) -> str:
    """Restore links that were made unclickable, such as `hxxps://example[.]org`."""
    text = _DEFANGED_DOT.sub(".", _DEFANGED_SCHEME.sub("http", text))
    return _DEFANGED_MARK.sub(r"\1", text)

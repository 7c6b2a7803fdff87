"""Lists the parts of a page that a link's fragment can name, in one pass over the document."""

import re
from dataclasses import dataclass, field

from fetcher.extraction.markup import Element
from fetcher.extraction.page import MAX_ANCHORS, MAX_NAME, MAX_SECTIONS, Anchored, Section
from fetcher.extraction.text import clean_text

_HEADINGS = frozenset("h1 h2 h3 h4 h5 h6".split())
_FURNITURE = frozenset({"nav", "aside", "footer"})
_INLINE = frozenset(
    "a abbr b cite code em i kbd mark q s samp small span strong sub sup time u var wbr".split()
)
_ANCHOR_TAGS = frozenset(
    "a article blockquote dd details div dl dt figure li p section span table tr".split()
)
# A link to the heading itself, before or after it. The sign of "C#" is none.
_PERMALINK = re.compile(r"^[\s¶#🔗]+|(?:[¶🔗\uf0c1]|(?<!\b[A-G])#|\s§)\s*$")
_MAX_OPEN = 8


@dataclass
class _Part:
    names: list[str]
    title: str | None
    level: int = 0  # Of the heading that starts it, if one does.
    text: str = ""


@dataclass
class _Reader:
    parts: list[_Part] = field(default_factory=list)
    open: list[_Part] = field(default_factory=list)  # Those that still collect text.
    names: list[str] = field(default_factory=list)  # Anchors that nothing has followed yet.
    title: str | None = None
    heading_left: int = 0  # Characters of the current heading that are still to come.

    def element(self, element: Element) -> None:
        tag, attributes = element.tag, element.attributes
        stated = (attributes.get("id"), attributes.get("name") if tag == "a" else None)
        names = [name for name in stated if name and len(name) <= MAX_NAME]
        if self.heading_left or (names and self._is_permalink(element)):
            self.parts[-1].names += names
        elif tag in _HEADINGS or (tag == "dt" and names):  # Manuals list functions as terms.
            self._start_heading(element, names)
        elif tag in _FURNITURE:
            self.open = []
        else:
            self.names += names if tag in _ANCHOR_TAGS else []
            if tag not in _INLINE:
                self._collect(" ")

    def text(self, text: str) -> None:
        if self.heading_left:
            self.heading_left = max(0, self.heading_left - len(text))
            return
        if self.names and text.strip():
            self._start(_Part(self.names[::-1], self.title))
        self._collect(text)

    def _start_heading(self, heading: Element, names: list[str]) -> None:
        text, level = heading.text(), 7 if heading.tag == "dt" else int(heading.tag[1])
        self.title = clean_text(_PERMALINK.sub("", " ".join(text[:2000].split())), MAX_NAME)
        self.heading_left = len(text)
        # A heading that is followed at once by a lower one takes that one's first words.
        self.open = [part for part in self.open if not part.text and 0 < part.level < level]
        self._start(_Part(names + self.names[::-1], self.title, level))

    def _is_permalink(self, element: Element) -> bool:
        """Whether the element links to itself right after a heading, as in GitHub's Markdown."""
        if element.tag != "a" or not self.parts or self.parts[-1].text:
            return False
        href, name = element.attributes.get("href") or "", element.attributes.get("id") or ""
        return len(href) > 1 and href[0] == "#" and name.endswith(href[1:])

    def _start(self, part: _Part) -> None:
        self.parts.append(part)
        self.open = [*self.open[-_MAX_OPEN:], part]
        self.names = []

    def _collect(self, text: str) -> None:
        if not self.open:
            return
        words = " ".join(f"|{text[:2000]}|".split())[1:-1]  # Keeps a space at either end.
        for part in self.open:
            part.text += words.lstrip() if part.text[-1:] in ("", " ") else words
        self.open = [part for part in self.open if len(part.text) <= MAX_NAME]


def sections_of(root: Element) -> list[Anchored]:
    """Each named part's heading and first words. Of too many, those with a heading are kept."""
    reader = _Reader()
    for node in root.walk():
        if isinstance(node, str):
            reader.text(node)
        else:
            reader.element(node)
    named = sorted((part for part in reader.parts if part.names), key=lambda part: not part.level)
    return [
        Anchored(
            list(dict.fromkeys(part.names))[:MAX_ANCHORS],
            Section(part.title, clean_text(part.text.lstrip("¶§ "), MAX_NAME)),
        )
        for part in named[:MAX_SECTIONS]
    ]

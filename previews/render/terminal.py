"""A card drawn as text. Its values are plain text, so they hold no terminal escapes."""

import textwrap
import unicodedata
from collections.abc import Callable, Iterator

from django.template.defaultfilters import filesizeformat

from fetcher.extraction.page import Section
from fetcher.failures import Failure
from previews.card_data import CardData, Status
from previews.render import facts

BAR = "│ "
LABEL_WIDTH = 7


def draw(
    card: CardData,
    width: int = 80,
    bold: Callable[[str], str] = str,
    section: Section | None = None,
) -> str:
    room = width - len(BAR)
    what = facts.file_format(card.file) if card.file else (card.type or "").capitalize()
    credits = (what, card.site_name, card.author, (card.published_at or "")[:10])
    byline = " · ".join(filter(None, credits))
    title = map(bold, _wrapped(card.title, room))
    heading = f"# {section.title}" if section and section.title else None
    prose = (heading, (section and section.text) or card.description, byline, _state(card))
    lines = [*title, *(line for text in prose for line in _wrapped(text, room)), ""]
    for label, text in _details(card):
        first, *rest = _wrapped(text, room - LABEL_WIDTH)
        lines += [label.ljust(LABEL_WIDTH) + first, *(" " * LABEL_WIDTH + line for line in rest)]
    # An address stays on one line, so that it can be clicked and copied.
    lines += [label.ljust(LABEL_WIDTH) + value for label, value in _addresses(card)]
    return "\n".join((BAR + line).rstrip() for line in lines)


def _details(card: CardData) -> Iterator[tuple[str, str]]:
    yield from ((fact.label, fact.text) for fact in facts.of(card))
    yield from (("Also", f"{pair.label}: {pair.value}") for pair in card.labels)
    if card.sensitive:
        yield "Note", "Sensitive: the page says that it is for adults."


def _addresses(card: CardData) -> Iterator[tuple[str, str]]:
    yield "Link", card.final_url or card.url
    if card.image:
        yield "Image", f"{card.image.url} ({card.image.width}×{card.image.height})"
    if card.embed:
        yield "Player", card.embed.url
    if card.media and not card.file:
        yield "Media", card.media.url
    if file := card.file:
        size = filesizeformat(file.size) if file.size else None
        yield "File", ", ".join(filter(None, (file.name, file.content_type, size)))


def _wrapped(text: str | None, columns: int) -> list[str]:
    """A wide character takes two columns, so a line has room for fewer of them."""
    is_wide = any(unicodedata.east_asian_width(character) in "WF" for character in text or "")
    return textwrap.wrap(text or "", columns // 2 if is_wide else columns)


def _state(card: CardData) -> str | None:
    if card.status == Status.READY:
        return None
    if card.status == Status.PLAIN and card.reason:
        return f"No card ({card.reason}): {Failure(card.reason).label}."
    return f"{Status(card.status).label}{f' ({card.reason})' if card.reason else ''}."

"""A card drawn as text. Its values are plain text, so they hold no terminal escapes."""

import textwrap
import unicodedata
from collections.abc import Callable, Iterator

from django.template.defaultfilters import filesizeformat

from fetcher.failures import Failure
from previews.card_data import CardData, Status

BAR = "│ "


def draw(card: CardData, width: int = 80, bold: Callable[[str], str] = str) -> str:
    room = width - len(BAR)
    byline = " · ".join(filter(None, (card.site_name, card.author, (card.published_at or "")[:10])))
    title = map(bold, _wrapped(card.title, room))
    prose = (card.description, byline, _state(card))
    lines = [*title, *(line for text in prose for line in _wrapped(text, room)), ""]
    # An address stays on one line, so that it can be clicked and copied.
    lines += [f"{label:<7}{value}" for label, value in _facts(card)]
    return "\n".join((BAR + line).rstrip() for line in lines)


def _facts(card: CardData) -> Iterator[tuple[str, str]]:
    yield "Link", card.final_url or card.url
    if card.image:
        yield "Image", f"{card.image.url} ({card.image.width}×{card.image.height})"
    if card.embed:
        yield "Player", card.embed.url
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

"""A card drawn as text. Its values are plain, so they cannot steer the terminal."""

import textwrap

from fetcher.failures import Failure
from previews.shapes import CardData, Status

BAR = "│ "


def draw(card: CardData, width: int = 80) -> str:
    byline = " · ".join(filter(None, (card.site_name, card.author, (card.published_at or "")[:10])))
    prose = (card.title, card.description, byline, _state(card))
    lines = [line for text in prose if text for line in textwrap.wrap(text, width - len(BAR))]
    lines.append(card.final_url or card.url)
    if card.image:
        lines.append(f"Image, {card.image.width}×{card.image.height}: {card.image.url}")
    if card.embed:
        lines.append(f"Player: {card.embed.url}")
    return "\n".join(BAR + line for line in lines)


def _state(card: CardData) -> str | None:
    if card.status == Status.READY:
        return None
    if card.status == Status.PLAIN and card.reason:
        return f"No card ({card.reason}): {Failure(card.reason).label}."
    return f"{Status(card.status).label}{f' ({card.reason})' if card.reason else ''}."

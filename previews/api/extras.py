"""What `include` adds to a card."""

from typing import Any

from msgspec.structs import asdict

from previews import snippet
from previews.cards import Answer
from previews.shapes import CardData, Raw


def added_to(card: CardData, answer: Answer, address: str, query: dict[str, Any]) -> CardData | Raw:
    """Add what `include` asks for. The snippet links to `address`, the URL as it was given."""
    extras: Raw = {}
    if "raw" in query["include"]:
        extras["raw"] = answer.raw
    if "html" in query["include"]:
        style = {"size": query["size"], "theme": query["theme"]}
        extras["html"] = snippet.stylesheet_link() + snippet.render(card, href=address, **style)
    return asdict(card) | extras if extras else card

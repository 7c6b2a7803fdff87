"""What `include` adds to a card."""

from typing import Any

from msgspec.structs import asdict

from previews.card_data import CardData, Raw
from previews.cards import PendingCard
from previews.render import snippet


def added_to(
    card: CardData, answer: PendingCard, address: str, query: dict[str, Any]
) -> CardData | Raw:
    """Add what `include` asks for. The snippet links to `address`, the URL as it was given."""
    extras: Raw = {}
    if "raw" in query["include"]:
        extras["raw"] = answer.raw
    if "html" in query["include"]:
        address = answer.href(address)
        style = {"size": query["size"], "theme": query["theme"]}
        extras["html"] = snippet.stylesheet_link() + snippet.render(card, href=address, **style)
    return asdict(card) | extras if extras else card

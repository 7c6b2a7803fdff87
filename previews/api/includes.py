"""What `include` adds to a card."""

from typing import Any

from msgspec.structs import asdict

from previews.card_data import CardData, Raw, Status
from previews.cards import PendingCard
from previews.render import section, snippet


def wants_section(address: str, query: dict[str, Any]) -> bool:
    return "section" in query.get("include", ()) and bool(section.name_in(address))


def added_to(
    card: CardData, answer: PendingCard, address: str, query: dict[str, Any]
) -> CardData | Raw:
    """Add what `include` asks for. The snippet links to `address`, the URL as it was given."""
    extras: Raw = {}
    if "raw" in query["include"]:
        extras["raw"] = answer.raw
    if "section" in query["include"]:
        is_ready = card.status == Status.READY
        extras["section"] = section.named_by(address, answer.link) if is_ready else None
    if "html" in query["include"]:
        address = answer.href(address)
        style = {name: query[name] for name in ("size", "theme", "player")}
        style["section"] = extras.get("section")
        extras["html"] = snippet.stylesheet_link() + snippet.render(card, href=address, **style)
    return asdict(card) | extras if extras else card

"""The part of a page that a link's fragment names."""

from urllib.parse import unquote

import msgspec

from backends.db.database import OUTAGE_ERRORS
from fetcher.extraction.page import Anchored, Section
from fetcher.links import Link
from previews.models import Card


def name_in(address: str) -> str:
    """The fragment, less a text directive. An application's route, such as #/inbox, is none."""
    name = address.partition("#")[2].partition(":~:")[0]
    return "" if name.startswith(("/", "!")) else name


def named_by(address: str, link: Link) -> Section | None:
    """Read from the table, so that no cache entry holds a page's sections."""
    name = name_in(address)
    try:
        card = Card.find(link.key) if name else None
    except OUTAGE_ERRORS:  # The cached card is still worth serving.
        return None
    parts = msgspec.convert(card.content.get("sections") or [], list[Anchored]) if card else []
    # Markdown renderers put this prefix on ids, and follow the fragment with a script.
    for wanted in (name, unquote(name), f"user-content-{unquote(name)}"):
        if found := next((part.section for part in parts if wanted in part.names), None):
            return found
    return None

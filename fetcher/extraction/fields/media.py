"""The embeddable player, and the card's kind, for a video or audio page."""

from fetcher.extraction.addresses import player_address
from fetcher.extraction.document.evidence import Evidence
from fetcher.extraction.fields.images import pixels
from fetcher.extraction.fields.rules import Rule, first_match, meta
from fetcher.extraction.page import Embed, Kind


def _open_graph_player(page: Evidence) -> list[str]:
    """The `og:video` URLs if they are HTML players. An iframe cannot play a bare file or Flash."""
    is_player = page.metas("og:video:type")[:1] == ["text/html"]
    return page.metas("og:video:secure_url", "og:video:url", "og:video") if is_player else []


RULES: tuple[Rule, ...] = (meta("twitter:player"), ("og:video", _open_graph_player))


def embed(page: Evidence) -> tuple[Embed, str] | None:
    found = first_match(page, RULES, lambda reference: player_address(reference, page.base))
    if not found:
        return None
    width, height = (
        page.meta.get(f"{found.source}:{side}", [""])[0] for side in ("width", "height")
    )
    return Embed(found.value, pixels(width), pixels(height)), found.source


def kind(page: Evidence) -> Kind:
    family = page.meta.get("og:type", [""])[0].strip().lower().partition(".")[0]
    if family == "video" and page.metas("og:video", "og:video:url", "twitter:player"):
        return "video"
    return "audio" if family == "music" else "page"

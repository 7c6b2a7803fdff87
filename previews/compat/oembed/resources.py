"""A card as an oEmbed resource that fits the consumer's box."""

from typing import Any, NamedTuple
from urllib.parse import urlsplit

from django.utils import timezone
from django.utils.html import format_html
from msgspec.structs import replace

from fetcher.extraction.page import Details
from imaging.storage import WIDTHS
from previews import lifetimes
from previews.card_data import CardData, Status
from previews.compat.base import without_sensitive
from previews.render import facts, snippet

Resource = dict[str, Any]

# These match the stylesheet. A browser test checks that the fullest card fits these heights.
CARD_WIDTH, NARROWEST_CARD, BANNER_RATIO = 520, 200, 1.91
LARGE_TEXT_HEIGHT, COMPACT_HEIGHT = 164, 138
FACTS_HEIGHT, LABELS_HEIGHT = 52, 42

UNBOUNDED = 100_000
USUAL_PLAYER = (640, 360)
PLAYER = (
    '<iframe src="{}" width="{}" height="{}" title="{}" frameborder="0" allowfullscreen '
    'sandbox="allow-scripts allow-same-origin allow-popups allow-presentation"></iframe>'
)


class Box(NamedTuple):
    width: int
    height: int


ANY_SIZE = Box(UNBOUNDED, UNBOUNDED)


def of(card: CardData, address: str, box: Box) -> Resource:
    card = without_sensitive(card)  # Also from `html`: consumers take pictures out of it.
    copy = _largest_copy(card, box)
    origin = urlsplit(card.final_url or card.url)
    resource = {
        "version": "1.0",
        **(
            _photo(card, copy)
            or _player(card, box)
            or _rich(card, address, box)
            or {"type": "link"}
        ),
        "title": card.title,
        "description": card.description,
        "author_name": card.author,
        "provider_name": card.site_name,
        "provider_url": f"{origin.scheme}://{origin.netloc}/",
        "cache_age": _seconds_fresh(card),
        **{f"thumbnail_{name}": value for name, value in copy.items()},
    }
    return {name: value for name, value in resource.items() if value is not None}


def _largest_copy(card: CardData, box: Box) -> Resource:
    """The largest image variant that fits, if any. oEmbed's sizes must be the file's real ones."""
    if image := card.image:
        smaller = sorted((width for width in WIDTHS if width < image.width), reverse=True)
        for width in (image.width, *smaller):
            height = max(1, round(image.height * width / image.width))
            if width <= box.width and height <= box.height:
                url = image.url if width == image.width else f"{image.url}?w={width}"
                return {"url": url, "width": width, "height": height}
    return {}


def _photo(card: CardData, copy: Resource) -> Resource | None:
    return {"type": "photo", **copy} if card.kind == "image" and copy else None


def _player(card: CardData, box: Box) -> Resource | None:
    if not (embed := card.embed):
        return None
    width, height = (embed.width, embed.height) if embed.width and embed.height else USUAL_PLAYER
    scale = min(1, box.width / width, box.height / height)
    width, height = max(1, round(width * scale)), max(1, round(height * scale))
    html = format_html(PLAYER, embed.url, width, height, card.title or "")
    kind = "video" if card.kind == "video" else "rich"
    return {"type": kind, "html": html, "width": width, "height": height}


def _rich(card: CardData, address: str, box: Box) -> Resource | None:
    width = min(CARD_WIDTH, box.width)
    if card.status != Status.READY or width < NARROWEST_CARD or box.height < COMPACT_HEIGHT:
        return None
    rows = FACTS_HEIGHT * bool(facts.of(card)) + LABELS_HEIGHT * bool(card.labels)
    if box.height < COMPACT_HEIGHT + rows:
        card, rows = replace(card, details=Details(), labels=[]), 0
    large_height = round(width / BANNER_RATIO) + LARGE_TEXT_HEIGHT + rows
    is_large = snippet.fits_banner(card) and large_height <= box.height
    drawn = snippet.render(card, size="large" if is_large else "compact", href=address)
    frame = '<div style="max-width:{}px">{}{}</div>'
    html = format_html(frame, width, snippet.stylesheet_link(), drawn)
    height = large_height if is_large else COMPACT_HEIGHT + rows
    return {"type": "rich", "html": html, "width": width, "height": height}


def _seconds_fresh(card: CardData) -> int:
    if card.status == Status.PENDING or card.fresh_until is None:
        return 0
    remaining = card.fresh_until - timezone.now()
    if card.retryable:  # Its image may arrive long before it expires.
        remaining = min(remaining, lifetimes.FAILURE)
    return max(0, int(remaining.total_seconds()))

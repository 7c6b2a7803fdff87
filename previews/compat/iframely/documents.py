"""A card in Iframely's two formats. What is unknown is left out, since clients test for keys."""

from collections.abc import Callable
from typing import Any

from django.utils.html import format_html

from previews.card_data import CardData
from previews.compat.base import without_sensitive
from previews.compat.oembed import resources
from previews.compat.oembed.resources import Box, Resource

Maker = Callable[[CardData, str, Box], Resource]

IMAGE_TYPE = "image/webp"


def oembed(card: CardData, address: str, box: Box) -> Resource:
    """A photo's `url` is that of the picture, as oEmbed demands."""
    return _known(url=address, author=card.author) | resources.of(card, address, box)


def iframely(card: CardData, address: str, box: Box) -> Resource:
    card = without_sensitive(card)
    resource, price = resources.of(card, address, box), card.details.price
    meta = _known(
        title=card.title,
        description=card.description,
        site=card.site_name,
        author=card.author,
        date=card.published_at,
        canonical=card.canonical_url or card.final_url,
        medium=card.type,
        duration=card.details.duration,
        price=price and float(price.amount),
        currency=price and price.currency,
    )
    html, rel = resource.get("html"), "player" if card.embed else "summary"
    if resource["type"] == "photo":
        html, rel = format_html('<img src="{}" alt="{}">', resource["url"], card.title), "image"
    return _known(url=address, meta=meta, links=_links(card), rel=[rel] if html else [], html=html)


def _links(card: CardData) -> dict[str, list[Resource]]:
    """Grouped by `rel`, as Iframely's hosted service gives them."""
    groups: dict[str, list[Resource]] = {}

    def add(rel: str, href: str, kind: str | None, width: int | None, height: int | None) -> None:
        media = {"width": width, "height": height} if width and height else None
        groups.setdefault(rel, []).append(_known(href=href, type=kind, rel=[rel], media=media))

    if image := card.image:
        for rel in ("thumbnail", "image") if card.kind == "image" else ("thumbnail",):
            add(rel, image.url, IMAGE_TYPE, image.width, image.height)
    if card.icon:
        add("icon", card.icon.url, IMAGE_TYPE, None, None)
    if embed := card.embed:
        add("player", embed.url, "text/html", embed.width, embed.height)
    if media := card.media:
        add("player", media.url, media.content_type, media.width, media.height)
    return groups


def _known(**values: Any) -> Resource:
    return {name: value for name, value in values.items() if value is not None}

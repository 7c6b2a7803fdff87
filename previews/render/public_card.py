"""Turns a cached card into the public one. Takedowns and overrides apply here, on every read."""

import msgspec
from django.conf import settings
from msgspec.structs import replace

from fetcher.extraction.page import Page
from fetcher.extraction.raw_layers import empty_layers
from fetcher.links import Link
from fetcher.match_keys import match_keys_of
from imaging import images, refusals
from imaging.models import Image, Purpose
from imaging.refusals import Refusal
from moderation import blocklist
from previews import card_cache, overrides
from previews.card_cache import CachedCard
from previews.card_data import CardData, CardIcon, CardImage, Picture, Raw, Status
from previews.models import Card
from previews.render import spelling

EMPTY_LAYERS: Raw = empty_layers()


def present(link: Link, entry: CachedCard | None) -> CardData:
    blocks = blocklist.current()
    is_respelled = entry is not None and entry.card.url != link.url
    own_spots = match_keys_of(link.url) if entry is None or is_respelled else []
    if block := blocks.find(own_spots + entry.spots if entry else own_spots):
        return CardData(url=link.url, status=Status.REMOVED.value, reason=block.category)
    if entry is None:
        return replace(card_cache.data_of_page(link.url, Page(), Status.PENDING), retryable=True)

    card = replace(entry.card, sources=entry.card.sources.copy())
    if is_respelled:
        spelling.fit(card, link)
    if override := overrides.find(entry.spots):
        override.apply_text(card)
    if picture := _shown(override, entry):
        card.image = public_image(picture)
        card.sources["image"] = picture.rule
    if card.icon:
        is_withheld = blocks.find(entry.icon_spots)
        card.icon = None if is_withheld else CardIcon(settings.LINKCARD_PUBLIC_URL + card.icon.url)
    return card


def picture_of(entry: CachedCard) -> Picture | None:
    return _shown(overrides.find(entry.spots), entry)


def _shown(override: overrides.ActiveOverride | None, entry: CachedCard) -> Picture | None:
    picture = (override and override.picture) or entry.picture
    return None if picture is None or blocklist.find(picture.spots) else picture


def public_image(picture: Picture) -> CardImage:
    return replace(picture.image, url=settings.LINKCARD_PUBLIC_URL + picture.image.url)


def raw_of(link: Link) -> Raw:
    """The raw layers, read from the table: they are too large and too seldom wanted to cache."""
    card = Card.find(link.key)
    if card is None or blocklist.find([*match_keys_of(link.url), *card.spots]):
        return raw_of_page(Page(), [], None)
    page = card.page
    page.layers = msgspec.json.decode(card.layers or "{}")
    picture = picture_of(card_cache.entry_of(card))
    raw = raw_of_page(page, card.visited, picture.source if picture else None)
    return raw | {"refused_images": [refusal._asdict() for refusal in refused_images(card)]}


def refused_images(card: Card) -> list[Refusal]:
    """The images that would be shown in place of the card's own, if they could be had."""
    sources = [candidate.url for candidate in card.page.images]
    if (chosen := card.chosen_picture) and chosen.source in sources:
        sources = sources[: sources.index(chosen.source) + 1]
    if (override := overrides.find(card.spots)) and override.image_url:
        sources = [override.image_url, *([] if override.picture else sources)]
    keys = {source: images.key_of(source, Purpose.CARD) for source in sources}
    records = Image.objects.in_bulk(keys.values())
    return list(filter(None, (refusals.of(url, records.get(key)) for url, key in keys.items())))


def raw_of_page(page: Page, visited: list[str], image_source: str | None) -> Raw:
    return {
        **EMPTY_LAYERS,
        **page.layers,
        "redirects": visited[:-1],
        "warnings": page.warnings,
        "image_source": image_source,
        "icon_source": next(iter(page.icon_candidates), page.icon),
        "refused_images": [],
    }


def with_raw(card: CardData, raw: Raw) -> Raw:
    return msgspec.structs.asdict(card) | {"raw": raw}

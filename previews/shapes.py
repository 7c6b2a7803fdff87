"""The card as clients get it. Its fields are public: add, never rename."""

from datetime import datetime
from typing import Any

from django.db import models
from msgspec import Struct

from fetcher.extraction.page import Embed, Feed, File, Kind


class Status(models.TextChoices):
    READY = "ready", "Ready"
    PLAIN = "plain", "Nothing could be read"
    PENDING = "pending", "Being fetched"
    REMOVED = "removed", "Taken down"


class CardImage(Struct, frozen=True):
    url: str
    width: int
    height: int
    alt: str | None
    blurhash: str
    color: str


class CardIcon(Struct, frozen=True):
    url: str


class CardData(Struct, kw_only=True):
    url: str
    final_url: str | None = None
    canonical_url: str | None = None
    status: str
    reason: str | None = None
    retryable: bool = False
    kind: Kind = "page"
    title: str | None = None
    description: str | None = None
    site_name: str | None = None
    author: str | None = None
    published_at: str | None = None
    language: str | None = None
    image: CardImage | None = None
    icon: CardIcon | None = None
    embed: Embed | None = None
    file: File | None = None
    feeds: list[Feed] = []
    sources: dict[str, str] = {}
    fetched_at: datetime | None = None
    fresh_until: datetime | None = None


class Picture(Struct, frozen=True):
    """The image that a card has settled on. `image.url` is a path until it is presented."""

    image: CardImage
    key: str
    source: str
    rule: str
    spots: list[str]
    size: int


Raw = dict[str, Any]

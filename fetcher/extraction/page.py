"""What extraction finds. It travels as JSON, and decoding it enforces these bounds."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from fetcher.extraction.text import clean_text
from fetcher.failures import Failure
from fetcher.urls import MAX_URL_LENGTH

MAX_TITLE = 300
MAX_DESCRIPTION = 1000
MAX_NAME = 200
MAX_IMAGE_CANDIDATES = 3
MAX_WARNINGS = 20

Address = Annotated[str, Meta(max_length=MAX_URL_LENGTH)]
Title = Annotated[str, Meta(max_length=MAX_TITLE)]
Description = Annotated[str, Meta(max_length=MAX_DESCRIPTION)]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Pixels = Annotated[int, Meta(gt=0, le=100_000)]
Kind = Literal["page", "image", "video", "audio", "document"]


class ImageCandidate(Struct, frozen=True):
    url: Address
    source: Name
    alt: Title | None = None


class Embed(Struct, frozen=True):
    url: Address
    width: Pixels | None = None
    height: Pixels | None = None


class File(Struct, frozen=True):
    name: Title | None
    size: Annotated[int, Meta(ge=0, lt=2**53)] | None
    content_type: Name | None


class Feed(Struct, frozen=True):
    url: Address
    title: Title | None = None
    type: Name | None = None


class Page(Struct, kw_only=True, omit_defaults=True):
    """What a link says about itself."""

    kind: Kind = "page"
    title: Title | None = None
    description: Description | None = None
    site_name: Name | None = None
    author: Name | None = None
    published_at: Name | None = None
    language: Name | None = None
    canonical_url: Address | None = None
    images: Annotated[list[ImageCandidate], Meta(max_length=MAX_IMAGE_CANDIDATES)] = []
    icon: Address | None = None
    embed: Embed | None = None
    file: File | None = None
    feeds: Annotated[list[Feed], Meta(max_length=10)] = []
    sources: Annotated[dict[Name, Name], Meta(max_length=20)] = {}
    warnings: Annotated[list[Title], Meta(max_length=MAX_WARNINGS)] = []
    layers: dict[str, Any] = {}  # open_graph, twitter, html, icons, feeds, json_ld, oembed

    def warn(self, warning: str) -> None:
        if text := clean_text(warning, MAX_TITLE):
            self.warnings = [*self.warnings[: MAX_WARNINGS - 1], text]


class Reading(Struct, kw_only=True):
    """A page, and what the fetch should do about it."""

    page: Page
    failure: Failure | None = None  # A wall, an error page, or nothing to show.
    refresh_url: str | None = None  # An immediate refresh, by header or meta tag.
    oembed_url: str | None = None  # The JSON endpoint that the page announces.
    is_shell: bool = False  # Scripts would have to run before it says anything.

"""What extraction finds. It travels as JSON, and decoding it enforces these bounds.

A field's type says all about it: its bounds, how a worker's value is cleaned (the `format`, which
`validation` reads) and how the API describes it.
"""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct

from fetcher.extraction.addresses import MAX_INLINE_LENGTH
from fetcher.extraction.text import clean_text
from fetcher.failures import Failure
from fetcher.urls import MAX_URL_LENGTH

# Raise this when cards gain fields. A card of an older edition is refreshed with a full request,
# because a 304 would leave it without them.
EDITION = 2

MAX_TITLE = 300
MAX_DESCRIPTION = 1000
MAX_NAME = 200
MAX_IMAGE_CANDIDATES = 3
MAX_ICON_CANDIDATES = 5
MAX_WARNINGS = 20
MAX_SECTIONS = 1000
MAX_ANCHORS = 6  # Of one section.
MAX_LABELS = 4
MAX_LABEL = 80
MAX_COUNT = 10**10
MAX_SECONDS = 366 * 24 * 3600

Address = Annotated[str, Meta(max_length=MAX_URL_LENGTH, extra={"format": "url"})]
IconSource = Annotated[str, Meta(max_length=MAX_INLINE_LENGTH, extra={"format": "icon"})]
PlayerAddress = Annotated[str, Meta(max_length=MAX_URL_LENGTH, extra={"format": "player-url"})]
Title = Annotated[str, Meta(max_length=MAX_TITLE)]
Description = Annotated[str, Meta(max_length=MAX_DESCRIPTION)]
Name = Annotated[str, Meta(max_length=MAX_NAME)]
Date = Annotated[str, Meta(max_length=MAX_NAME, extra={"format": "date"})]
Term = Annotated[str, Meta(max_length=MAX_NAME, extra={"format": "term"})]  # Names a field or rule.
Pixels = Annotated[int, Meta(gt=0, le=100_000)]
Bytes = Annotated[int, Meta(ge=0, lt=2**53)]
Count = Annotated[int, Meta(ge=0, le=MAX_COUNT)]
Duration = Annotated[int, Meta(gt=0, le=MAX_SECONDS)]
LabelText = Annotated[str, Meta(max_length=MAX_LABEL)]
Amount = Annotated[str, Meta(max_length=20, pattern=r"^[0-9]+(\.[0-9]+)?\Z")]
Currency = Annotated[str, Meta(max_length=3, pattern=r"^[A-Z]{3}\Z")]
Availability = Literal["in_stock", "out_of_stock", "preorder"]
Kind = Literal["page", "image", "video", "audio", "document"]
PageType = Literal[
    "article",
    "product",
    "recipe",
    "event",
    "job",
    "discussion",
    "post",
    "profile",
    "video",
    "audio",
    "documentation",
]


class ImageCandidate(Struct, frozen=True):
    url: Address
    source: Term
    alt: Title | None = None


class Embed(Struct, frozen=True):
    url: Annotated[PlayerAddress, Meta(description="An https player, for an iframe.")]
    width: Pixels | None = None
    height: Pixels | None = None


class File(Struct, frozen=True):
    name: Title | None
    size: Annotated[Bytes | None, Meta(description="In bytes.")]
    content_type: Name | None


class Feed(Struct, frozen=True):
    url: Address
    title: Title | None = None
    type: Name | None = None


class Media(Struct, frozen=True):
    url: Annotated[PlayerAddress, Meta(description="An https file, for a video or audio element.")]
    content_type: Name | None = None
    width: Pixels | None = None
    height: Pixels | None = None


class Price(Struct, frozen=True):
    amount: Annotated[Amount, Meta(description="A decimal number. Of a range, its lowest.")]
    currency: Annotated[Currency | None, Meta(description="ISO 4217.")] = None


class Rating(Struct, frozen=True):
    value: Annotated[float, Meta(ge=0, le=100)]
    best: Annotated[int, Meta(gt=0, le=100, description="The top of the scale.")] = 5
    count: Annotated[Count | None, Meta(description="How many people rated it.")] = None


class Details(Struct, frozen=True, kw_only=True):
    """Facts about the page's main thing. Each has an entry of its own in the card's `sources`."""

    price: Price | None = None
    availability: Availability | None = None
    rating: Rating | None = None
    duration: Annotated[
        Duration | None, Meta(description="Seconds: of a recording, or a recipe's total time.")
    ] = None
    reading_minutes: Duration | None = None
    starts_at: Annotated[
        Date | None, Meta(description="ISO 8601, with the page's own offset if it gives one.")
    ] = None
    ends_at: Date | None = None
    place: Annotated[Name | None, Meta(description="A venue's name, or where a job is.")] = None
    replies: Count | None = None


class Label(Struct, frozen=True):
    label: LabelText
    value: LabelText


class Section(Struct, frozen=True):
    title: Annotated[Name | None, Meta(description="The heading that the part is under.")]
    text: Annotated[Name | None, Meta(description="Its first words.")]


class Anchored(Struct, frozen=True, array_like=True):
    """A section, with the fragments that lead to it."""

    names: Annotated[list[Name], Meta(max_length=MAX_ANCHORS)]
    section: Section


class CardFields(Struct, kw_only=True):
    """The fields that a card takes from its page unchanged. They are public: add, never rename.

    This is their only declaration. `Page` and the public card both inherit it, and validation and
    the OpenAPI schema are derived from it.
    """

    canonical_url: Annotated[Address | None, Meta(description="What the page calls itself.")] = None
    kind: Kind = "page"
    title: Title | None = None
    description: Description | None = None
    site_name: Name | None = None
    author: Name | None = None
    published_at: Annotated[
        Date | None, Meta(description="ISO 8601: a time as its publisher gives it, or a bare date.")
    ] = None
    language: Name | None = None
    embed: Embed | None = None
    file: Annotated[File | None, Meta(description="For a link that is not a page.")] = None
    feeds: Annotated[list[Feed], Meta(max_length=10)] = []
    type: Annotated[PageType | None, Meta(description="What the page is about.")] = None
    details: Details = Details()
    labels: Annotated[
        list[Label],
        Meta(max_length=MAX_LABELS, description="The page's own pairs that no other field holds."),
    ] = []
    sensitive: Annotated[bool, Meta(description="The page rates itself as for adults.")] = False
    media: Annotated[Media | None, Meta(description="A file that the page offers to play.")] = None


class Page(CardFields, kw_only=True, omit_defaults=True):
    """What a link says about itself: the card's fields, and what the trusted side works from."""

    images: Annotated[list[ImageCandidate], Meta(max_length=MAX_IMAGE_CANDIDATES)] = []
    icon: Address | None = None
    # Empty if `icon` is the only one. Otherwise all, in order, and some may be data: addresses.
    icon_candidates: Annotated[list[IconSource], Meta(max_length=MAX_ICON_CANDIDATES)] = []
    # None unless the fetch was asked to read them.
    sections: Annotated[list[Anchored], Meta(max_length=MAX_SECTIONS)] | None = None
    sources: Annotated[dict[Term, Term], Meta(max_length=40)] = {}
    warnings: Annotated[list[Title], Meta(max_length=MAX_WARNINGS)] = []
    layers: Annotated[dict[str, Any], Meta(extra={"format": "raw-layers"})] = {}

    def warn(self, warning: str) -> None:
        if text := clean_text(warning, MAX_TITLE):
            self.warnings = [*self.warnings[: MAX_WARNINGS - 1], text]


class ParsedPage(Struct, kw_only=True):
    """A page, and what the fetch should do about it."""

    page: Page
    failure: Failure | None = None  # A wall, an error page, or nothing to show.
    refresh_url: str | None = None  # Where a refresh or a plain script leads.
    oembed_url: str | None = None  # The endpoint that the page announces.
    is_shell: bool = False  # Scripts would have to run before it says anything.

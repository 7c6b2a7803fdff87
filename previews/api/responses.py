"""What the preview routes answer, for the OpenAPI description. The card's part is generated."""

from typing import Any

import msgspec
from drf_spectacular.utils import OpenApiExample, OpenApiParameter
from rest_framework import serializers

from backends.web.struct_serializers import serializer_for
from fetcher.extraction.page import Embed, Feed, File, Section
from moderation.accounts.openapi import ProblemSerializer
from previews.card_data import CardData, CardIcon, CardImage

Shape = serializers.Serializer[Any]


def text(meaning: str = "") -> serializers.CharField:
    return serializers.CharField(allow_null=True, help_text=meaning)


def number(meaning: str = "") -> serializers.IntegerField:
    return serializers.IntegerField(allow_null=True, help_text=meaning)


ImageSerializer = serializer_for(CardImage, "Image")
IconSerializer = serializer_for(CardIcon, "Icon")
EmbedSerializer = serializer_for(Embed)
FileSerializer = serializer_for(File)
PageFeedSerializer = serializer_for(Feed, "PageFeed")
CardSerializer = serializer_for(
    CardData,
    "Card",
    "What is unknown is null. Every value but `html` is plain text.",
    raw=serializers.DictField(required=False, help_text="With include=raw: the tags as found."),
    section=serializer_for(Section)(
        required=False,
        allow_null=True,
        help_text="With include=section: the part that the link's fragment names.",
    ),
    html=serializers.CharField(required=False, help_text="With include=html: the card, drawn."),
)


class LinkProblemSerializer(ProblemSerializer):
    retry_after = serializers.IntegerField(required=False, help_text="In seconds.")


class ResultSerializer(Shape):
    """Has either a card or an error."""

    input = serializers.JSONField(allow_null=True, help_text="The link as it was given.")
    start = serializers.IntegerField(required=False, help_text="In `text`, in code points.")
    end = serializers.IntegerField(required=False, help_text="Just past the link's last one.")
    card = CardSerializer(required=False)
    error = LinkProblemSerializer(required=False)


class ResultsSerializer(Shape):
    results = ResultSerializer(many=True)
    skipped = serializers.IntegerField(help_text="How many links were past the limit.")


END_USER = OpenApiParameter(
    "X-End-User",
    location=OpenApiParameter.HEADER,
    description="Your own name for the user who asks, for a per-user fetch limit.",
)

LINK = "https://example.org/mill"
_PENDING = msgspec.to_builtins(
    CardData(url=LINK, status="pending", retryable=True, title="example.org/mill")
)
_READY = _PENDING | {
    "final_url": LINK,
    "status": "ready",
    "retryable": False,
    "title": "The old mill turns again",
    "description": "Volunteers fitted a new wheel.",
    "site_name": "Valley News",
    "published_at": "2021-10-09T08:00:00+02:00",
    "language": "en",
    "type": "article",
    "image": {
        "url": f"https://cards.example/images/{'3f9a' * 8}-{'c2d4' * 3}.webp",
        "width": 1200,
        "height": 630,
        "alt": None,
        "blurhash": "L00000fQfQfQfQfQfQfQfQfQfQfQ",
        "color": "#5b7a3c",
    },
    "sources": {"title": "og:title", "description": "og:description", "image": "og:image"},
    "fetched_at": "2026-01-05T10:00:00Z",
    "fresh_until": "2026-01-06T10:00:00Z",
}
_PRODUCT = _READY | {
    "title": "Copper kettle",
    "description": "Two litres, made by hand.",
    "published_at": None,
    "type": "product",
    "details": _PENDING["details"]
    | {
        "price": {"amount": "19.90", "currency": "EUR"},
        "availability": "in_stock",
        "rating": {"value": 4.6, "best": 5, "count": 120},
    },
    "labels": [{"label": "Colour", "value": "Copper"}],
    "sources": dict.fromkeys(("title", "type", "price", "availability", "rating"), "json-ld"),
}
_PLAIN = _PENDING | {"status": "plain", "reason": "timeout"}

CARD_EXAMPLES = [
    OpenApiExample("Ready", _READY, response_only=True),
    OpenApiExample("A product", _PRODUCT, response_only=True),
    OpenApiExample("Nothing could be read", _PLAIN, response_only=True),
    OpenApiExample("Still being fetched", _PENDING, response_only=True, status_codes=[202]),
]
REFRESH_EXAMPLE = OpenApiExample("One link", {"url": LINK}, request_only=True)
BATCH_EXAMPLES = [
    OpenApiExample("A list", {"urls": [LINK]}, request_only=True),
    OpenApiExample("A message", {"text": f"Have you seen {LINK}?"}, request_only=True),
    OpenApiExample(
        "One card", {"results": [{"input": LINK, "card": _READY}], "skipped": 0}, response_only=True
    ),
]

"""What the preview routes answer, for the OpenAPI description. A test holds it to `shapes`."""

from typing import Any, get_args

from drf_spectacular.utils import OpenApiExample, OpenApiParameter
from rest_framework import serializers

from fetcher.extraction.page import Kind
from fetcher.failures import Failure
from moderation.api.schema import ProblemSerializer
from previews.shapes import CardData, Status

Shape = serializers.Serializer[Any]


def text(meaning: str = "") -> serializers.CharField:
    return serializers.CharField(allow_null=True, help_text=meaning)


def number(meaning: str = "") -> serializers.IntegerField:
    return serializers.IntegerField(allow_null=True, help_text=meaning)


class ImageSerializer(Shape):
    url = serializers.CharField(help_text="Our copy, which keeps working when it is stored.")
    width = serializers.IntegerField()
    height = serializers.IntegerField()
    alt = text()
    blurhash = serializers.CharField(help_text="A placeholder to draw while the image loads.")
    color = serializers.CharField(help_text="The image's main colour, as #rrggbb.")


class IconSerializer(Shape):
    url = serializers.CharField()


class EmbedSerializer(Shape):
    url = serializers.CharField(help_text="An https player, for an iframe.")
    width = number()
    height = number()


class FileSerializer(Shape):
    name = text()
    size = number("In bytes.")
    content_type = text()


class PageFeedSerializer(Shape):
    url = serializers.CharField()
    title = text()
    type = text()


class CardSerializer(Shape):
    """What is unknown is null. Every value but `html` is plain text."""

    url = serializers.CharField(help_text="The link in its standard form.")
    final_url = text("Where its redirects end.")
    canonical_url = text("What the page calls itself.")
    status = serializers.ChoiceField(Status.choices)
    reason = text(f"A takedown's category, or why a card is plain: {', '.join(Failure)}.")
    retryable = serializers.BooleanField(help_text="Whether asking later may give more.")
    kind = serializers.ChoiceField(get_args(Kind))
    title = text()
    description = text()
    site_name = text()
    author = text()
    published_at = text("ISO 8601: a time as its publisher gives it, or a bare date.")
    language = text()
    image = ImageSerializer(allow_null=True)
    icon = IconSerializer(allow_null=True)
    embed = EmbedSerializer(allow_null=True)
    file = FileSerializer(allow_null=True, help_text="For a link that is not a page.")
    feeds = PageFeedSerializer(many=True)
    sources = serializers.DictField(
        child=serializers.CharField(), help_text="For each field, the rule that found it."
    )
    fetched_at = serializers.DateTimeField(allow_null=True)
    fresh_until = serializers.DateTimeField(allow_null=True)
    raw = serializers.DictField(required=False, help_text="With include=raw: the tags as found.")
    html = serializers.CharField(required=False, help_text="With include=html: the card, drawn.")


class LinkProblemSerializer(ProblemSerializer):
    retry_after = serializers.IntegerField(required=False, help_text="In seconds.")


class ResultSerializer(Shape):
    """Has either a card or an error."""

    input = serializers.JSONField(allow_null=True, help_text="The link as it was given.")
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
_PENDING = dict.fromkeys(CardData.__struct_fields__) | {
    "url": LINK,
    "status": "pending",
    "retryable": True,
    "kind": "page",
    "title": "example.org/mill",
    "feeds": [],
    "sources": {},
}
_READY = _PENDING | {
    "final_url": LINK,
    "status": "ready",
    "retryable": False,
    "title": "The old mill turns again",
    "description": "Volunteers fitted a new wheel.",
    "site_name": "Valley News",
    "published_at": "2021-10-09T08:00:00+02:00",
    "language": "en",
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
_PLAIN = _PENDING | {"status": "plain", "reason": "timeout"}

CARD_EXAMPLES = [
    OpenApiExample("Ready", _READY, response_only=True),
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

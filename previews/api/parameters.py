"""The request parameters of the preview routes."""

import math
from typing import Any, get_args

from rest_framework import serializers

from fetcher import linkify, links
from moderation.api.fields import AddressField
from previews.render import snippet

DEFAULT_WAIT = 3.0
MAX_WAIT = 15
MAX_BATCH = 20
MAX_REF = 200
EXTRAS = ("raw", "html", "section")


class WaitField(serializers.FloatField):
    def __init__(
        self, default: float, most: int = MAX_WAIT, meaning: str = "Seconds to wait for a new card."
    ) -> None:
        super().__init__(min_value=0, max_value=most, default=default, help_text=meaning)

    def to_internal_value(self, data: Any) -> float:
        if math.isnan(seconds := super().to_internal_value(data)):
            self.fail("invalid")
        return seconds


class LanguageOption(serializers.Serializer[Any]):
    lang = serializers.CharField(
        default="", allow_blank=True, help_text="Sent as Accept-Language; cached per language."
    )

    def validate_lang(self, tag: str) -> str:
        try:
            return links.primary_language(tag)
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None


class CardOptions(LanguageOption):
    wait = WaitField(default=DEFAULT_WAIT)
    include = serializers.CharField(
        default="", allow_blank=True, help_text=f"Comma-separated: {', '.join(EXTRAS)}."
    )
    size = serializers.ChoiceField(
        get_args(snippet.Size), default="large", help_text="For include=html."
    )
    theme = serializers.ChoiceField(
        get_args(snippet.Theme), default="light", help_text="For include=html."
    )
    player = serializers.BooleanField(
        default=False, help_text="For include=html: add a player, which loads when it is pressed."
    )

    def validate_include(self, names: str) -> set[str]:
        wanted = set(names.lower().replace(",", " ").split())
        if not wanted <= set(EXTRAS):
            raise serializers.ValidationError(f"Choose from: {', '.join(EXTRAS)}.")
        return wanted


class RefreshQuery(CardOptions):
    url = AddressField()


class PreviewQuery(RefreshQuery):
    fetch = serializers.BooleanField(default=True, help_text="If false, nothing is fetched.")


class BatchQuery(CardOptions):
    urls = serializers.ListField(required=False, help_text=f"The first {MAX_BATCH} are answered.")
    text = serializers.CharField(
        required=False,
        allow_blank=True,
        trim_whitespace=False,  # It would shift each result's `start` and `end`.
        help_text="A message, whose links are found.",
    )
    markup = serializers.ChoiceField(
        get_args(linkify.Markup), default="plain", help_text="In Markdown, code holds no links."
    )
    fetch = serializers.BooleanField(default=True, help_text="If false, nothing is fetched.")
    ref = serializers.CharField(
        required=False,
        allow_null=True,
        trim_whitespace=False,
        max_length=MAX_REF,
        help_text="Your name for the message. Events of its cards then reach your account.",
    )

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("urls" in attrs) == ("text" in attrs):
            raise serializers.ValidationError("Give either urls or text.")
        return attrs

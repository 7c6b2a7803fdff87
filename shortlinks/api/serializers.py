"""What the short-link routes accept and answer. The rules for a link are in `validation`."""

from datetime import datetime
from typing import Any, NoReturn

import msgspec
from drf_spectacular.utils import extend_schema_field, extend_schema_serializer
from rest_framework import serializers

from previews.card_data import Picture
from previews.render import public_card
from shortlinks import qr, validation
from shortlinks.api import examples
from shortlinks.editing import passwords, routing
from shortlinks.models import ShortLink

MAX_BULK = 1000
YEARS = routing.YEARS


class TargetField(serializers.CharField):
    """Passes the text on untouched. Whatever is wrong with it has the code `invalid_url`."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(trim_whitespace=False, **kwargs)
        self.validators = []

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            raise serializers.ValidationError("The URL must be a string.", code="invalid_url")
        return data

    def fail(self, key: str, **kwargs: Any) -> NoReturn:
        raise serializers.ValidationError("The URL is missing.", code="invalid_url")


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, allow_null=True, help_text=help_text
    )


class Strict(serializers.Serializer[Any]):
    """Refuses a field that it does not know, so that a misspelt one is not silently lost."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and (unknown := sorted(data.keys() - self.fields.keys())):
            known = ", ".join(name for name, field in self.fields.items() if not field.read_only)
            raise serializers.ValidationError({unknown[0][:50]: f"Unknown field. Use: {known}."})
        return super().to_internal_value(data)


class OwnCardSerializer(Strict):
    title = _text("In place of the target's title.")
    description = _text("In place of the target's description.")
    image_url = TargetField(
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="An image that we fetch, and show in place of the target's.",
    )
    image = serializers.CharField(read_only=True, allow_null=True, help_text="Our copy's address.")
    image_failure = serializers.CharField(
        read_only=True, allow_null=True, help_text="Why there is no copy."
    )

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, dict) and "image" in data:  # A common name for `image_url`.
            data = {"image_url": data["image"]} | data
        return super().to_internal_value(data)


class ConditionsSerializer(serializers.Serializer[Any]):
    """A visit must meet all of them, and any one value of each list."""

    country = serializers.ListField(child=serializers.CharField(), required=False)
    device = serializers.ListField(child=serializers.ChoiceField(routing.DEVICES), required=False)
    language = serializers.ListField(child=serializers.CharField(), required=False)
    after = serializers.DateTimeField(required=False)
    before = serializers.DateTimeField(required=False)


class RuleSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {"if": ConditionsSerializer(), "url": serializers.CharField()}


class VariantSerializer(serializers.Serializer[Any]):
    url = serializers.CharField()
    weight = serializers.FloatField(min_value=0, max_value=routing.MAX_WEIGHT, required=False)


@extend_schema_field(RuleSerializer(many=True))
class RulesField(serializers.JSONField):
    """`routing` checks it, for forms and imports too."""


@extend_schema_field(VariantSerializer(many=True))
class SplitField(serializers.JSONField):
    """`routing` checks it, for forms and imports too."""


@extend_schema_serializer(examples=examples.LINK)
class LinkSerializer(Strict):
    code = _text("Generated unless given. It cannot be changed.")
    domain = _text("A short host, or null for the main host. It cannot be changed.")
    short_url = serializers.CharField(read_only=True)
    url = TargetField(help_text="The target.")
    title = _text("A note for the owner.")
    tags = serializers.ListField(child=serializers.CharField(allow_blank=True), required=False)
    expires_at = serializers.DateTimeField(required=False, allow_null=True)
    pinned = serializers.BooleanField(required=False, help_text="Keep it though nobody opens it.")
    forward_query = serializers.BooleanField(
        required=False, help_text="Append the visitor's query string to the target."
    )
    merge_query = serializers.BooleanField(
        required=False, help_text="A forwarded parameter replaces the target's of that name."
    )
    card = OwnCardSerializer(required=False, allow_null=True)
    rules = RulesField(
        required=False, allow_null=True, help_text="The first match wins, else `url`."
    )
    split = SplitField(
        required=False,
        allow_null=True,
        help_text="In place of `url`, for visits that no rule takes.",
    )
    password = serializers.CharField(
        required=False,
        write_only=True,
        allow_blank=True,
        allow_null=True,
        trim_whitespace=False,
        max_length=passwords.MAX_LENGTH,
        help_text="Visitors must type it. Null removes it.",
    )
    has_password = serializers.BooleanField(read_only=True)
    max_visits = serializers.IntegerField(
        required=False, allow_null=True, min_value=1, max_value=validation.MAX_VISITS
    )
    visits_used = serializers.IntegerField(read_only=True, help_text="Of `max_visits`.")
    starts_at = serializers.DateTimeField(required=False, allow_null=True)
    enabled = serializers.BooleanField(required=False)
    fallback_url = TargetField(
        required=False,
        allow_blank=True,
        allow_null=True,
        help_text="Where visitors go while it is disabled, has not started, or has ended.",
    )
    reuse = serializers.BooleanField(
        required=False,
        write_only=True,
        help_text="On create: answer 200 with a link of the same target and settings, if any.",
    )
    clicks = serializers.IntegerField(read_only=True, help_text="Clicks by people.")
    bot_clicks = serializers.IntegerField(read_only=True)
    created_at = serializers.DateTimeField(read_only=True)
    last_clicked_at = serializers.DateTimeField(read_only=True, allow_null=True)
    idle_since = serializers.DateTimeField(
        read_only=True, allow_null=True, help_text="Deleted a day later, unless clicked or edited."
    )

    def validate_expires_at(self, moment: datetime | None) -> datetime | None:
        if moment and moment.year not in YEARS:
            raise serializers.ValidationError(f"Give a year from {YEARS[0]} to {YEARS[-1]}.")
        return moment

    validate_starts_at = validate_expires_at

    def to_representation(self, link: ShortLink) -> dict[str, Any]:
        special = {
            name: getattr(link, name) or None for name in ("domain", "title", "fallback_url")
        }
        special["card"] = _card(link)
        names = (name for name, field in self._declared_fields.items() if not field.write_only)
        return {name: special[name] if name in special else getattr(link, name) for name in names}


@extend_schema_serializer(examples=examples.LINKS)
class LinkListSerializer(serializers.Serializer[Any]):
    results = LinkSerializer(many=True)


class LinkQuery(serializers.Serializer[Any]):
    domain = serializers.CharField(required=False, allow_blank=True, help_text="A short host.")


class ListQuery(LinkQuery):
    q = serializers.CharField(
        default="", allow_blank=True, help_text="Words in the code, target, title or tags."
    )
    tag = serializers.CharField(default="", allow_blank=True)
    limit = serializers.IntegerField(min_value=1, required=False, help_text="Links per page.")


class QRQuery(LinkQuery):
    size = serializers.IntegerField(
        required=False,
        min_value=qr.MIN_SIZE,
        max_value=qr.MAX_SIZE,
        help_text=f"In pixels. Without it a PNG has {qr.DEFAULT_PNG_SIZE}, and an SVG scales.",
    )
    color = serializers.CharField(
        default=qr.BLACK, allow_blank=True, help_text="Hex digits, or a CSS name."
    )
    background = serializers.CharField(
        default=qr.WHITE, allow_blank=True, help_text="The same, or `transparent`."
    )


def _card(link: ShortLink) -> dict[str, str | None] | None:
    if not (link.card_title or link.card_description or link.card_image_url):
        return None
    picture = msgspec.convert(link.card_picture, Picture) if link.card_picture else None
    return {
        "title": link.card_title or None,
        "description": link.card_description or None,
        "image_url": link.card_image_url or None,
        "image": public_card.public_image(picture).url if picture else None,
        "image_failure": link.card_image_failure or None,
    }

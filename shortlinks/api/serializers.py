"""What the short-link routes accept and answer. The rules for a link are in `validation`."""

from datetime import datetime
from typing import Any, NoReturn

import msgspec
from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from previews.card_data import Picture
from previews.render import public_card
from shortlinks.api import examples
from shortlinks.clicks import stats
from shortlinks.models import ShortLink

MAX_BULK = 1000
YEARS = range(1970, 9000)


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
    card = OwnCardSerializer(required=False, allow_null=True)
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

    def to_representation(self, link: ShortLink) -> dict[str, Any]:
        special = {"domain": link.domain or None, "title": link.title or None, "card": _card(link)}
        names = self._declared_fields
        return {name: special[name] if name in special else getattr(link, name) for name in names}


@extend_schema_serializer(examples=examples.LINKS)
class LinkListSerializer(serializers.Serializer[Any]):
    results = LinkSerializer(many=True)


class LinkQuery(serializers.Serializer[Any]):
    domain = serializers.CharField(required=False, allow_blank=True, help_text="A short host.")


class ListQuery(LinkQuery):
    q = serializers.CharField(
        default="", allow_blank=True, help_text="Text in the code, target, title or tags."
    )
    tag = serializers.CharField(default="", allow_blank=True)
    limit = serializers.IntegerField(min_value=1, required=False, help_text="Links per page.")


class StatsQuery(LinkQuery):
    days = serializers.IntegerField(
        min_value=1, max_value=stats.MAX_DAYS, default=stats.DEFAULT_DAYS
    )


class DaySerializer(serializers.Serializer[Any]):
    day = serializers.DateField()
    clicks = serializers.IntegerField()
    bot_clicks = serializers.IntegerField()


class ReferrerSerializer(serializers.Serializer[Any]):
    host = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class CountrySerializer(serializers.Serializer[Any]):
    country = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


@extend_schema_serializer(examples=examples.STATS)
class StatsSerializer(serializers.Serializer[Any]):
    clicks = serializers.IntegerField(help_text="All clicks by people, including imported ones.")
    bot_clicks = serializers.IntegerField()
    imported_clicks = serializers.IntegerField()
    since = serializers.DateField(help_text="The first day (UTC) that the lists cover.")
    days = DaySerializer(many=True)
    referrers = ReferrerSerializer(many=True)
    countries = CountrySerializer(many=True)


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

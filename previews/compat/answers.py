"""The responses of the drop-in routes, for the OpenAPI description."""

from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers

from previews.api.answers import LINK, Shape, number, text

_TITLE = "The old mill turns again"


class MicrolinkAssetSerializer(Shape):
    url = serializers.CharField()
    type = serializers.CharField()
    size = number("In bytes.")
    size_pretty = text()
    width = number()
    height = number()


class MicrolinkDataSerializer(Shape):
    title = text()
    description = text()
    lang = text()
    author = text()
    publisher = text()
    date = serializers.DateTimeField(allow_null=True)
    url = serializers.CharField()
    image = MicrolinkAssetSerializer(allow_null=True)
    logo = MicrolinkAssetSerializer(allow_null=True)


_DATA = dict.fromkeys(MicrolinkDataSerializer().fields) | {"title": _TITLE, "url": LINK}


@extend_schema_serializer(examples=[OpenApiExample("A page", {"status": "success", "data": _DATA})])
class MicrolinkSerializer(Shape):
    status = serializers.CharField(help_text="Always success.")
    data = MicrolinkDataSerializer()  # type: ignore[assignment]


class MicrolinkFailureSerializer(Shape):
    status = serializers.CharField(help_text="Always fail.")
    code = serializers.CharField()
    message = serializers.CharField()


_LINK = {"version": "1.0", "type": "link", "title": _TITLE, "cache_age": 86400}


@extend_schema_serializer(examples=[OpenApiExample("No room for a card", _LINK)])
class OembedSerializer(Shape):
    """As in oEmbed 1.0. What is unknown is left out."""

    version = serializers.CharField()
    type = serializers.CharField(help_text="rich, video, photo or link.")
    title = serializers.CharField(required=False)
    description = serializers.CharField(required=False)
    author_name = serializers.CharField(required=False)
    provider_name = serializers.CharField(required=False)
    provider_url = serializers.CharField(required=False)
    cache_age = serializers.IntegerField()
    url = serializers.CharField(required=False, help_text="Of a photo.")
    html = serializers.CharField(required=False, help_text="The card, or a player's iframe.")
    width = serializers.IntegerField(required=False)
    height = serializers.IntegerField(required=False)
    thumbnail_url = serializers.CharField(required=False)
    thumbnail_width = serializers.IntegerField(required=False)
    thumbnail_height = serializers.IntegerField(required=False)

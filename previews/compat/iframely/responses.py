"""What the Iframely routes answer, for the OpenAPI description."""

from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers

from previews.api.responses import LINK, Shape
from previews.card_data import CardData
from previews.compat.iframely import documents
from previews.compat.oembed.resources import Box
from previews.compat.oembed.responses import OembedSerializer

_CARD = CardData(url=LINK, status="ready", title="The old mill turns again", site_name="Valley")
_NO_ROOM = Box(100, 100)  # So the examples have no `html`, which is long.


class IframelyMetaSerializer(Shape):
    title = serializers.CharField()
    description = serializers.CharField(required=False)
    site = serializers.CharField(required=False)
    author = serializers.CharField(required=False)
    date = serializers.CharField(required=False)
    canonical = serializers.CharField(required=False)
    medium = serializers.CharField(required=False, help_text="The card's type.")
    duration = serializers.IntegerField(required=False, help_text="In seconds.")
    price = serializers.FloatField(required=False)
    currency = serializers.CharField(required=False)


class IframelyLinkSerializer(Shape):
    href = serializers.CharField()
    type = serializers.CharField(required=False)
    rel = serializers.ListField(child=serializers.CharField())
    media = serializers.DictField(
        child=serializers.IntegerField(), required=False, help_text="Its width and height."
    )


@extend_schema_serializer(
    examples=[OpenApiExample("A page", documents.iframely(_CARD, LINK, _NO_ROOM))]
)
class IframelySerializer(Shape):
    url = serializers.CharField()
    meta = IframelyMetaSerializer()
    links = serializers.DictField(
        child=IframelyLinkSerializer(many=True), help_text="By thumbnail, image, icon and player."
    )
    rel = serializers.ListField(
        child=serializers.CharField(), help_text="What `html` is: summary, player or image."
    )
    html = serializers.CharField(required=False)


@extend_schema_serializer(
    examples=[OpenApiExample("A page", documents.oembed(_CARD, LINK, _NO_ROOM))]
)
class IframelyOembedSerializer(OembedSerializer):
    url = serializers.CharField(help_text="The link, or a photo's picture.")
    author = serializers.CharField(required=False)


class IframelyFailureSerializer(Shape):
    status = serializers.IntegerField(help_text="The answer's, or 418 if the page may yet answer.")
    error = serializers.CharField()

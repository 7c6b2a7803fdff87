"""What the oEmbed route answers, for the OpenAPI description."""

from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers

from previews.api.responses import Shape

_LINK = {"version": "1.0", "type": "link", "title": "The old mill turns again", "cache_age": 86400}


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

"""The responses of the drop-in routes, for the OpenAPI description."""

from drf_spectacular.utils import OpenApiExample, extend_schema_serializer
from rest_framework import serializers

from previews.api.responses import LINK, Shape, number, text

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

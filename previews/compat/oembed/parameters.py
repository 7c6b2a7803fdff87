"""The room that an oEmbed consumer has."""

from typing import Any

from rest_framework import serializers

from previews.compat.oembed.resources import UNBOUNDED, Box

SIDES = ("maxwidth", "maxheight")


class BoxQuery(serializers.Serializer[Any]):
    maxwidth = serializers.IntegerField(min_value=0, default=0, help_text="0 means any.")
    maxheight = serializers.IntegerField(min_value=0, default=0, help_text="0 means any.")


def box_of(query: dict[str, Any]) -> Box:
    return Box(*(min(query[side] or UNBOUNDED, UNBOUNDED) for side in SIDES))

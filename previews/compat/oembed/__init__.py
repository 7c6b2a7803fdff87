"""An oEmbed 1.0 provider for any link."""

import re
from collections.abc import Mapping
from typing import Any
from xml.etree import ElementTree

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import renderers, serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backends.web.json_codecs import JSONRenderer
from backends.web.problems import Problem
from fetcher import links
from moderation.accounts.keyed_view import validated
from moderation.accounts.openapi import errors
from moderation.api.fields import AddressField
from previews.api.parameters import WaitField
from previews.api.responses import END_USER
from previews.api.views import CardView
from previews.card_data import Status
from previews.compat.credentials import KeyInQuery
from previews.compat.oembed import resources
from previews.compat.oembed.parameters import BoxQuery, box_of
from previews.compat.oembed.responses import OembedSerializer

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


class OembedQuery(BoxQuery):
    url = AddressField()
    format = serializers.CharField(default="json", help_text="json or xml.")
    wait = WaitField(default=2.5)  # Consumers give up early: micawber after three seconds.


class XMLRenderer(renderers.BaseRenderer):
    media_type = "text/xml"
    format = "xml"

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        root = ElementTree.Element("oembed")
        for name, value in data.items():
            ElementTree.SubElement(root, name).text = _NOT_XML.sub("", str(value))
        head = '<?xml version="1.0" encoding="utf-8" standalone="yes"?>\n'
        return (head + ElementTree.tostring(root, encoding="unicode")).encode()


RENDERERS = {"json": JSONRenderer, "xml": XMLRenderer}


class OembedView(CardView):
    authentication_classes = [KeyInQuery]

    @extend_schema(
        operation_id="oembed",
        summary="Answer as an oEmbed provider",
        tags=["drop-in"],
        parameters=[OembedQuery, END_USER],
        responses={
            (200, "application/json"): OembedSerializer,
            (200, "text/xml"): str,
            **errors(404, 429, 501),
        },
    )
    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        """A page is a `rich` card, a player a `video`, an image a `photo`, the rest a `link`."""
        query = validated(OembedQuery(data=request.query_params))
        if not (renderer := RENDERERS.get(query["format"].lower())):
            raise Problem(501, "format must be json or xml.", "not_implemented")
        request.accepted_renderer, request.accepted_media_type = renderer(), renderer.media_type
        answer = self.ask(links.link_to(query["url"]))

        def respond() -> Response:
            card = answer.card
            if card.status == Status.REMOVED:
                raise Problem(404, f"The link has been taken down ({card.reason}).", "removed")
            return Response(resources.of(card, answer.href(query["url"]), box_of(query)))

        return self.respond_after([answer.watch], query["wait"], respond)

"""oEmbed for Synapse, which shows no HTML and takes all the text in it for the description."""

from typing import Any

from django.http.response import HttpResponseBase
from django.utils.html import format_html
from drf_spectacular.utils import extend_schema
from msgspec.structs import replace
from rest_framework.request import Request

from moderation.accounts.keyed_view import validated
from previews.api.responses import END_USER
from previews.card_data import CardData
from previews.compat.base import ERRORS, DropInQuery, DropInView
from previews.compat.oembed import resources
from previews.compat.oembed.responses import OembedSerializer


def resource_of(card: CardData, address: str) -> resources.Resource:
    resource = resources.of(replace(card, embed=None), address, resources.ANY_SIZE)
    if "html" in resource:
        resource["html"] = format_html("<p>{}</p>", card.description or "")
    return resource


class SynapseView(DropInView):
    @extend_schema(
        operation_id="synapse",
        summary="Answer as an oEmbed provider for Synapse",
        tags=["drop-in"],
        parameters=[DropInQuery, END_USER],
        responses={200: OembedSerializer, **ERRORS},
    )
    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        """As /oembed, but `html` holds only the description, and the card is never pending."""
        return self.respond_as(validated(DropInQuery(data=request.query_params)), resource_of)

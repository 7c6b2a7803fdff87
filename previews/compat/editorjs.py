"""The endpoint of Editor.js's link tool."""

from typing import Annotated, Any

from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiExample, extend_schema
from msgspec import Meta, Struct, to_builtins
from rest_framework import serializers
from rest_framework.request import Request

from backends.web.problems import Problem
from backends.web.struct_serializers import serializer_for
from moderation.accounts.keyed_view import validated
from previews.api.responses import END_USER, LINK, Shape
from previews.card_data import CardData
from previews.compat import base


class EditorjsImage(Struct):
    url: str


class EditorjsMeta(Struct):
    """The editor saves this with the document. What is unknown is empty."""

    title: str
    description: str
    site_name: str
    image: EditorjsImage


class Editorjs(Struct):
    success: Annotated[int, Meta(description="Always 1.")]
    link: str
    meta: EditorjsMeta


class EditorjsFailureSerializer(Shape):
    success = serializers.IntegerField(help_text="Always 0.")
    message = serializers.CharField()


def link_data_of(card: CardData, address: str) -> Editorjs:
    card = base.without_sensitive(card)
    image = EditorjsImage(card.image.url if card.image else "")
    meta = EditorjsMeta(card.title or "", card.description or "", card.site_name or "", image)
    return Editorjs(1, address, meta)


def failure_of(problem: Problem) -> dict[str, Any]:
    return {"success": 0, "message": problem.as_dict()["detail"]}


_EXAMPLE = link_data_of(CardData(url=LINK, status="ready", title="The old mill turns again"), LINK)


class EditorjsSchema(base.OwnErrorsSchema):
    error_serializer = EditorjsFailureSerializer


class EditorjsView(base.OwnErrors, base.DropInView):
    schema = EditorjsSchema()
    failure_of = staticmethod(failure_of)

    @extend_schema(
        operation_id="editorjs",
        summary="Answer Editor.js's link tool",
        tags=["drop-in"],
        parameters=[base.DropInQuery, END_USER],
        responses={200: serializer_for(Editorjs), **base.ERRORS},
        examples=[OpenApiExample("A page", to_builtins(_EXAMPLE))],
    )
    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        """For @editorjs/link: give it this route as its `endpoint`."""
        return self.respond_as(validated(base.DropInQuery(data=request.query_params)), link_data_of)

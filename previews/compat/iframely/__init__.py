"""Iframely's two routes: its own format, which Outline reads, and oEmbed, which CKEditor reads."""

import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import renderers, serializers
from rest_framework.request import Request

from backends.web.json_codecs import JSONRenderer
from backends.web.problems import Problem
from moderation.accounts.keyed_view import validated
from previews.api.responses import END_USER
from previews.card_data import CardData
from previews.compat import base
from previews.compat.iframely import documents, responses
from previews.compat.oembed import resources
from previews.compat.oembed.parameters import BoxQuery, box_of

F = TypeVar("F", bound=Callable[..., Any])

TIMED_OUT = 418  # Iframely's. Outline keeps this failure for a minute, and a lasting one for a day.
_FUNCTION_NAME = re.compile(r"[A-Za-z_$][\w$]*(\.[\w$]+|\[\d+\])*", re.ASCII)


class IframelyQuery(BoxQuery, base.DropInQuery):
    callback = serializers.CharField(
        required=False, max_length=100, help_text="A function's name, for JSONP."
    )

    def validate_callback(self, name: str) -> str:
        if not _FUNCTION_NAME.fullmatch(name):
            raise serializers.ValidationError("Give the name of a JavaScript function.")
        return name


class JSONPRenderer(renderers.BaseRenderer):
    media_type = "text/javascript"

    def __init__(self, callback: str) -> None:
        self._callback = callback

    def render(
        self,
        data: Any,
        accepted_media_type: str | None = None,
        renderer_context: Mapping[str, Any] | None = None,
    ) -> bytes:
        # The comment keeps the caller from choosing the first bytes, which may be sniffed.
        return b"/**/%b(%b);" % (self._callback.encode(), JSONRenderer().render(data))


def failure_of(problem: Problem) -> dict[str, Any]:
    status = TIMED_OUT if problem.code in ("pending", "unreachable") else problem.status
    return {"status": status, "error": problem.as_dict()["detail"]}


class IframelySchema(base.OwnErrorsSchema):
    error_serializer = responses.IframelyFailureSerializer


def _described(operation_id: str, summary: str, serializer: type[Any]) -> Callable[[F], F]:
    return extend_schema(
        operation_id=operation_id,
        summary=summary,
        tags=["drop-in"],
        parameters=[IframelyQuery, END_USER],
        responses={
            (200, "application/json"): serializer,
            (200, JSONPRenderer.media_type): str,
            **base.ERRORS,
        },
    )


class _IframelyRoute(base.OwnErrors, base.DropInView):
    schema = IframelySchema()
    failure_of = staticmethod(failure_of)

    def respond_with_document(self, document_of: documents.Maker) -> HttpResponseBase:
        query = validated(IframelyQuery(data=self.request.query_params))

        def body_of(card: CardData, address: str) -> resources.Resource:
            if "callback" in query:  # Errors stay JSON: a browser runs no script that failed.
                renderer = self.request.accepted_renderer = JSONPRenderer(query["callback"])
                self.request.accepted_media_type = renderer.media_type
            return document_of(card, address, box_of(query))

        return self.respond_as(query, body_of)


class IframelyView(_IframelyRoute):
    @_described("iframely", "Answer as Iframely does", responses.IframelySerializer)
    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        """For Outline and others: give them /compat/iframely as Iframely's address."""
        return self.respond_with_document(documents.iframely)


class IframelyOembedView(_IframelyRoute):
    @_described(
        "iframely_oembed", "Answer as Iframely's oEmbed", responses.IframelyOembedSerializer
    )
    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        """For CKEditor 4: give it this route as its `embed_provider`."""
        return self.respond_with_document(documents.oembed)

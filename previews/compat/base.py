"""What the drop-in routes share. Their clients ask once, and have no notion of a pending card."""

from collections.abc import Callable
from typing import Any, cast

from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiResponse
from msgspec.structs import replace
from rest_framework import serializers
from rest_framework.response import Response

from backends.web.problems import Problem, problem_of
from fetcher import failures, links
from moderation.accounts.openapi import AutoSchema, errors
from moderation.api.fields import AddressField
from previews.api.parameters import MAX_WAIT, WaitField
from previews.api.views import RETRY_HEADER, CardView
from previews.card_data import CardData, Status
from previews.compat.credentials import KeyInQuery

ERRORS = {
    404: OpenApiResponse(description="The link cannot be read, or has been taken down."),
    503: OpenApiResponse(description="The page has not answered yet, or the service is busy."),
    **errors(429),
}


class DropInQuery(serializers.Serializer[Any]):
    url = AddressField()
    wait = WaitField(default=MAX_WAIT)


class DropInView(CardView):
    authentication_classes = [KeyInQuery]

    def respond_as(
        self, query: dict[str, Any], body_of: Callable[[CardData, str], object]
    ) -> HttpResponseBase:
        """Wait for the card. `body_of` gets it, and the address that a click should lead to."""
        answer = self.ask(links.link_to(query["url"], query.get("lang", "")))

        def respond() -> Response:
            return Response(body_of(_readable(answer.card), answer.href(query["url"])))

        return self.respond_after([answer.watch], query["wait"], respond)


class OwnErrors(CardView):
    """Words errors as another service does."""

    failure_of: Callable[[Problem], dict[str, Any]]

    def handle_exception(self, exc: Exception) -> Response:
        if problem := problem_of(exc):
            return Response(self.failure_of(problem), problem.status, headers=problem.headers)
        raise exc


class OwnErrorsSchema(AutoSchema):
    error_media_type = "application/json"

    def error_example(self, problem: Problem) -> dict[str, Any]:
        return cast(OwnErrors, self.view).failure_of(problem)


def without_sensitive(card: CardData) -> CardData:
    """The card for a client that cannot be told to blur a picture or to hold a player back."""
    return replace(card, image=None, embed=None, media=None) if card.sensitive else card


def _readable(card: CardData) -> CardData:
    """Raise unless the page was read. A card that only lacks its image counts as ready."""
    if card.status == Status.REMOVED:
        raise Problem(404, f"The link has been taken down ({card.reason}).", "removed")
    if card.status == Status.PLAIN:
        cause = card.reason or failures.Failure.NO_METADATA  # A short link may have no reason.
        code = "unreachable" if card.retryable else "unreadable"
        raise Problem(404, failures.describe(cause, card.http_status), code)
    if card.status == Status.PENDING and card.final_url is None:
        raise Problem(503, "The link is still being fetched.", "pending", RETRY_HEADER)
    return replace(card, status=Status.READY.value)

"""The metadata part of Microlink's API."""

from datetime import UTC, datetime
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backends.web.problems import Problem
from fetcher import links
from fetcher.failures import Failure
from moderation.accounts.keyed_view import validated
from moderation.accounts.openapi import errors
from moderation.api.fields import AddressField
from previews.api.parameters import MAX_WAIT, WaitField
from previews.api.responses import END_USER
from previews.api.views import RETRY_HEADER
from previews.card_data import CardData, Status
from previews.cards import PendingCard
from previews.compat.base import OwnErrors, OwnErrorsSchema, without_sensitive
from previews.compat.microlink.responses import MicrolinkFailureSerializer, MicrolinkSerializer
from previews.render import public_card

CODES = {
    "invalid_url": "EINVALURL",
    "invalid_request": "EINVALQUERY",
    "unauthenticated": "EAUTH",
    "forbidden": "EAUTH",
    "refused": "EFORBIDDENURL",
    "rate_limited": "ERATE",
    "pending": "ETIMEOUT",
}
NEVER_FETCHED = (Failure.PRIVATE_ADDRESS, Failure.BLOCKED_PORT)
# Options that we refuse. If we ignored one, the client would fail later on its missing field.
NOT_OFFERED = frozenset({"data", "embed", "function", "insights", "pdf", "screenshot"})


class MicrolinkQuery(serializers.Serializer[Any]):
    url = AddressField()
    force = serializers.BooleanField(default=False, help_text="Fetch anew, like a refresh.")
    wait = WaitField(default=MAX_WAIT)  # Microlink's clients cannot handle a pending card.


def failure_of(problem: Problem) -> dict[str, Any]:
    details = problem.as_dict()
    return {
        "status": "fail",
        "code": CODES.get(details["code"], "EFATAL"),
        "message": details["detail"],
    }


class MicrolinkSchema(OwnErrorsSchema):
    error_serializer = MicrolinkFailureSerializer


class MicrolinkView(OwnErrors):
    schema = MicrolinkSchema()
    failure_of = staticmethod(failure_of)

    @extend_schema(
        operation_id="microlink",
        summary="Answer as Microlink does",
        tags=["drop-in"],
        parameters=[MicrolinkQuery, END_USER],
        responses={200: MicrolinkSerializer, **errors(429)},
    )
    def get(self, request: Request, **route: Any) -> HttpResponseBase:
        """For Microlink's clients: give them this route as their `endpoint`."""
        query = validated(MicrolinkQuery(data=request.query_params))
        for name, value in request.query_params.items():
            if (option := name.partition(".")[0]) in NOT_OFFERED and value != "false":
                raise Problem(400, f"Linkcard does not offer Microlink's '{option}' option.")
        link = links.link_to(query["url"])
        answer = self.refresh(link) if query["force"] else self.ask(link)
        return self.respond_after([answer.watch], query["wait"], lambda: _success(answer))


def _success(answer: PendingCard) -> Response:
    card = without_sensitive(answer.card)
    _require_usable(card)
    data = {
        "title": card.title,
        "description": card.description,
        "lang": card.language,
        "author": card.author,
        "publisher": card.site_name,
        "date": card.published_at and _in_utc(card.published_at),
        "url": card.final_url or card.url,
        "image": _image(card, answer),
        "logo": card.icon and _asset(card.icon.url),
    }
    return Response({"status": "success", "data": data})


def _require_usable(card: CardData) -> None:
    """Raise for a pending or refused card. Microlink's client retries a 5xx, and never a 4xx."""
    if card.status == Status.PENDING:
        raise Problem(503, "The link is still being fetched.", "pending", RETRY_HEADER)
    if card.status == Status.REMOVED:
        raise Problem(403, f"The link has been taken down ({card.reason}).", "refused")
    if card.reason in NEVER_FETCHED:
        raise Problem(403, f"{Failure(card.reason).label}.", "refused")


def _image(card: CardData, answer: PendingCard) -> dict[str, Any] | None:
    if card.image is None:
        return None
    picture = answer.watch.latest and public_card.picture_of(answer.watch.latest)
    size = picture.size if picture and public_card.public_image(picture) == card.image else None
    return _asset(card.image.url, size, card.image.width, card.image.height)


def _asset(
    url: str, size: int | None = None, width: int | None = None, height: int | None = None
) -> dict[str, Any]:
    weight = {"size": size, "size_pretty": size and _pretty(size)}
    return {"url": url, "type": "webp", **weight, "width": width, "height": height}


def _pretty(size: int) -> str:
    """Three digits in powers of 1000, as in "12.3 kB"."""
    rounded = float(f"{size:.3g}")
    unit, factor = ("MB", 1e6) if rounded >= 1e6 else ("kB", 1e3) if rounded >= 1e3 else ("B", 1)
    return f"{rounded / factor:g} {unit}"


def _in_utc(published_at: str) -> str:
    moment = datetime.fromisoformat(published_at)
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return f"{moment:%Y-%m-%dT%H:%M:%S}.000Z"

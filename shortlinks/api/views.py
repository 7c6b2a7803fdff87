import re
import unicodedata
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.pagination import Cursor, CursorPagination
from rest_framework.request import Request
from rest_framework.response import Response

from backends.web.problems import Problem
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.accounts.openapi import errors
from moderation.models import Scope
from shortlinks import idempotency, links, qr, validation
from shortlinks.api import stats as answers
from shortlinks.api.serializers import (
    MAX_BULK,
    LinkListSerializer,
    LinkQuery,
    LinkSerializer,
    ListQuery,
    QRQuery,
)
from shortlinks.api.stats import (
    AccountStatsQuery,
    AccountStatsSerializer,
    StatsQuery,
    StatsSerializer,
)
from shortlinks.clicks import stats
from shortlinks.errors import InvalidLink
from shortlinks.models import ShortLink, ShortLinkQuerySet
from shortlinks.validation import LinkInput

IDEMPOTENCY_KEY = OpenApiParameter(
    "Idempotency-Key",
    location=OpenApiParameter.HEADER,
    description="For a day, the same key and body give the same links.",
)

# Shared between requests: building its fields would take a fifth of the time of a create.
_new_link = LinkSerializer()


class Newest(CursorPagination):
    """Cursor pagination, newest first."""

    ordering = "-id"
    page_size = 100
    page_size_query_param = "limit"
    max_page_size = 1000

    def decode_cursor(self, request: Request) -> Cursor | None:
        # Build page links from the public URL, never from the request's Host header.
        self.base_url = settings.LINKCARD_PUBLIC_URL + request.get_full_path()
        with suppress(NotFound):
            cursor = super().decode_cursor(request)
            if not cursor or re.fullmatch(r"[0-9]{1,18}", str(cursor.position or 0)):
                return cursor
        raise Problem(400, "The cursor is not one of ours.")


class OwnLinksView(KeyedView):
    scope = Scope.LINKS

    def own_links(self) -> ShortLinkQuerySet:
        return ShortLink.objects.live().filter(account=self.caller.account).with_clicks()

    def link(self, code: str) -> ShortLink:
        query = validated(LinkQuery(data=self.request.query_params))
        name = validation.domain_called(query.get("domain", "")), unicodedata.normalize("NFC", code)
        link = self.own_links().named([name]).first() if "\0" not in code else None
        if link is None:
            raise Problem(404, "Your account has no link with this code on this domain.")
        return link

    def create(self, wanted: list[LinkInput]) -> list[ShortLink]:
        key = self.request.headers.get("Idempotency-Key", "").strip()
        return idempotency.create_once(self.caller.account, wanted, key)


@extend_schema(tags=["links"])
class LinksView(OwnLinksView):
    pagination_class = Newest

    @extend_schema(
        operation_id="list_links", parameters=[ListQuery], responses=LinkSerializer(many=True)
    )
    def get(self, request: Request) -> Response:
        """The account's links, newest first."""
        query, found = validated(ListQuery(data=request.query_params)), self.own_links()
        if "domain" in query:
            found = found.filter(domain=validation.domain_called(query["domain"]))
        if query["q"]:
            found = found.mentioning(query["q"])
        if query["tag"]:
            found = found.tagged(query["tag"])
        pages = Newest()
        page = pages.paginate_queryset(found, request, self)
        return pages.get_paginated_response(LinkSerializer(page, many=True).data)

    @extend_schema(
        operation_id="create_link",
        parameters=[IDEMPOTENCY_KEY],
        request=LinkSerializer,
        responses={200: LinkSerializer, 201: LinkSerializer, **errors(409, 410, 422)},
    )
    def post(self, request: Request) -> Response:
        """Make a short link. Nothing waits on its target."""
        [link] = self.create([_new_link.run_validation(request.data)])
        return Response(LinkSerializer(link).data, 200 if link.is_reused else 201)


@extend_schema(tags=["links"])
class BulkView(OwnLinksView):
    @extend_schema(
        operation_id="create_links",
        parameters=[IDEMPOTENCY_KEY],
        request=LinkSerializer(many=True),
        responses={200: LinkListSerializer, 201: LinkListSerializer, **errors(409, 410, 422)},
    )
    def post(self, request: Request) -> Response:
        """Make up to 1,000 links: all of them, in order, or none."""
        given: Any = request.data
        if not isinstance(given, list) or not 0 < len(given) <= MAX_BULK:
            raise Problem(400, f"The body must be a list of 1 to {MAX_BULK:,} links.")
        wanted = LinkSerializer(data=given, many=True)
        if not wanted.is_valid():
            faults: Any = wanted.errors
            raise ValidationError(faults if isinstance(faults, dict) else dict(enumerate(faults)))
        made = self.create(wanted.validated_data)
        status = 200 if all(link.is_reused for link in made) else 201
        return Response({"results": LinkSerializer(made, many=True).data}, status)


@extend_schema(tags=["links"], parameters=[LinkQuery])
class LinkView(OwnLinksView):
    @extend_schema(operation_id="get_link", responses=LinkSerializer)
    def get(self, request: Request, code: str) -> Response:
        """One link, with its totals."""
        return Response(LinkSerializer(self.link(code)).data)

    @extend_schema(operation_id="edit_link", request=LinkSerializer, responses=LinkSerializer)
    def patch(self, request: Request, code: str) -> Response:
        """Change the fields that are given. Visitors see it within two seconds."""
        link = self.link(code)
        wishes = validated(LinkSerializer(data=request.data, partial=True))
        domain = validation.domain_called(wishes.get("domain", link.domain) or "")
        if (domain, wishes.get("code", link.code)) != link.name:
            raise InvalidLink(
                "code", "A link's code and domain cannot be changed. Make a new link."
            )
        links.edit(link.pk, wishes, actor=self.caller.actor)
        return Response(LinkSerializer(self.link(code)).data)

    @extend_schema(operation_id="delete_link", responses={204: None})
    def delete(self, request: Request, code: str) -> Response:
        """Delete a link and its counts. Its code answers 410, and is never given out again."""
        links.delete(ShortLink.objects.filter(pk=self.link(code).pk), self.caller.actor)
        return Response(status=204)


@extend_schema(tags=["links"])
class StatsView(OwnLinksView):
    @extend_schema(operation_id="link_stats", parameters=[StatsQuery], responses=StatsSerializer)
    def get(self, request: Request, code: str) -> Response:
        """A link's clicks by day, referring host, country, device, browser and variant."""
        query = validated(StatsQuery(data=request.query_params))
        return Response(answers.of_link(self.link(code), query))


@extend_schema(tags=["links"])
class AccountStatsView(OwnLinksView):
    @extend_schema(
        operation_id="account_stats",
        parameters=[AccountStatsQuery],
        responses=AccountStatsSerializer,
    )
    def get(self, request: Request) -> Response:
        """The clicks of the account's links in a period, and its most clicked links."""
        query = validated(AccountStatsQuery(data=request.query_params))
        domain = validation.domain_called(query["domain"]) if query.get("domain") else None
        found = stats.of_account(
            self.caller.account, answers.period_in(query), query["tag"], domain
        )
        return Response(answers.of_account(found))


@extend_schema(tags=["links"])
class QRView(OwnLinksView):
    @extend_schema(
        operation_id="link_qr",
        parameters=[QRQuery],
        responses={(200, "image/svg+xml"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, code: str) -> HttpResponse:
        """The short link as a QR code."""
        return HttpResponse(qr.svg(self.link(code), *_looks(request)), "image/svg+xml")


@extend_schema(tags=["links"])
class QRImageView(OwnLinksView):
    @extend_schema(
        operation_id="link_qr_png",
        parameters=[QRQuery],
        responses={(200, "image/png"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, code: str) -> HttpResponse:
        """The short link as a QR code, in pixels."""
        return HttpResponse(qr.png(self.link(code), *_looks(request)), "image/png")


def _looks(request: Request) -> tuple[int | None, str, str]:
    query = validated(QRQuery(data=request.query_params))
    return query.get("size"), query["color"], query["background"]

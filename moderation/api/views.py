from typing import Any

from django.conf import settings
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response

from backends.web.problems import Problem
from backends.web.routes import route_limits
from moderation import reports, takedowns
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.api import examples, serializers
from moderation.models import Scope, Takedown, TakedownEvent

MAX_BULK = 10_000


class TakedownsView(KeyedView):
    def required_scope(self) -> Scope:
        return Scope.PREVIEW if self.request.method in ("GET", "HEAD") else Scope.MODERATE

    @extend_schema(
        operation_id="list_takedowns",
        parameters=[serializers.FeedQuery],
        responses=serializers.FeedSerializer,
        examples=examples.FEED,
    )
    def get(self, request: Request) -> Response:
        """What was taken down or restored, oldest first, so that stored cards can be dropped."""
        query = validated(serializers.FeedQuery(data=request.query_params))
        since, limit = query["since"], query["limit"]
        later = TakedownEvent.objects.filter(id__gt=since).select_related("takedown")
        events = list(later.order_by("id")[: limit + 1])
        page = events[:limit]
        cursor = page[-1].id if page else since
        onward = f"{settings.LINKCARD_PUBLIC_URL}{request.path}?since={cursor}&limit={limit}"
        feed = {"results": page, "cursor": cursor, "next": onward if events[limit:] else None}
        return Response(serializers.FeedSerializer(feed).data)

    @extend_schema(
        operation_id="take_down",
        request=serializers.NewTakedownSerializer,
        responses={201: serializers.TakedownSerializer},
        examples=examples.TAKEDOWN,
    )
    def post(self, request: Request) -> Response:
        """Take a link, a prefix or a domain down for everyone. A repeat gives the same takedown."""
        given = validated(serializers.NewTakedownSerializer(data=request.data))
        [takedown] = takedowns.take_down_all([_request_of(given)], self.caller.actor)
        return Response(serializers.TakedownSerializer(takedown).data, 201)


@route_limits(body_bytes=16 * 2**20)
class BulkTakedownsView(KeyedView):
    scope = Scope.MODERATE

    @extend_schema(
        operation_id="take_down_many",
        request=serializers.NewTakedownSerializer(many=True),
        responses={201: serializers.TakedownListSerializer},
        examples=examples.BULK,
    )
    def post(self, request: Request) -> Response:
        """Make up to 10,000 takedowns: all of them, in order, or none."""
        given: Any = request.data
        if not isinstance(given, list) or not 0 < len(given) <= MAX_BULK:
            raise Problem(400, f"The body must be a list of 1 to {MAX_BULK:,} takedowns.")
        wanted = serializers.NewTakedownSerializer(data=given, many=True)
        if not wanted.is_valid():
            faults: Any = wanted.errors
            raise ValidationError(faults if isinstance(faults, dict) else dict(enumerate(faults)))
        requests = [_request_of(each) for each in wanted.validated_data]
        made = takedowns.take_down_all(requests, self.caller.actor)
        return Response(serializers.TakedownListSerializer({"results": made}).data, 201)


def _request_of(given: dict[str, Any]) -> takedowns.Request:
    return takedowns.Request(
        given["target"], given["note"], given.get("category", ""), given.get("expires_at")
    )


class TakedownView(KeyedView):
    scope = Scope.MODERATE

    @extend_schema(operation_id="restore", request=None, responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        """Restore what a takedown removed."""
        takedowns.restore(get_object_or_404(Takedown, id=id), self.caller.actor)
        return Response(status=204)


class ReportsView(KeyedView):
    scope = Scope.PREVIEW

    @extend_schema(
        operation_id="report",
        request=serializers.NewReportSerializer,
        responses={201: serializers.ReportSerializer},
        examples=examples.REPORT,
    )
    def post(self, request: Request) -> Response:
        """Pass a user's complaint about a card on to staff."""
        given = validated(serializers.NewReportSerializer(data=request.data))
        end_user = request.headers.get("X-End-User", "")
        report = reports.file(given["url"], given["reason"], self.caller.account, end_user)
        return Response(serializers.ReportSerializer(report).data, 201)

from django.conf import settings
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from moderation import reports, takedowns
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.api import examples, serializers
from moderation.models import Scope, Takedown, TakedownEvent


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
        takedown = takedowns.take_down(
            given["target"], given["note"], self.caller.actor, given.get("category", "")
        )
        return Response(serializers.TakedownSerializer(takedown).data, 201)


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

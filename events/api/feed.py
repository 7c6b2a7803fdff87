import time
from typing import Any

from django.conf import settings
from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from backends.web.problems import Problem
from events import feed, presenting
from events.api import examples, serializers
from events.models import EventType
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.accounts.openapi import AutoSchema
from moderation.models import Scope

EXPIRED = "Events after this cursor are no longer kept."


class FeedSchema(AutoSchema):
    def error_example(self, problem: Problem) -> dict[str, Any]:
        is_expired = problem.status == 410
        return (Problem(410, EXPIRED, feed.CURSOR_EXPIRED) if is_expired else problem).as_dict()


class FeedView(KeyedView):
    scope = Scope.PREVIEW
    schema = FeedSchema()

    def check_permissions(self, request: Request) -> None:
        if Scope.LINKS in self.caller.scopes:  # It may read the events of short links.
            self.scope = Scope.LINKS
        super().check_permissions(request)

    @extend_schema(
        operation_id="list_events",
        summary="Read the event feed",
        tags=["events"],
        parameters=[serializers.FeedQuery],
        responses={200: serializers.EventFeedSerializer, 410: OpenApiResponse(None, EXPIRED)},
        examples=examples.FEED,
    )
    def get(self, request: Request) -> HttpResponseBase:
        """The account's events, oldest first. Those of short links need the `links` scope."""
        query = validated(serializers.FeedQuery(data=request.query_params))
        return self._read(query.get("since"), query["limit"], time.monotonic() + query["wait"])

    def _read(self, since: int | None, limit: int, deadline: float) -> HttpResponseBase:
        account_id, types = self.caller.account.pk, EventType.readable_with(self.caller.scopes)
        page = feed.read(account_id, types, since, limit)
        seconds = deadline - time.monotonic()
        if seconds > 0 and not (page.events or page.has_more):
            watch = feed.watch(account_id, page.cursor)

            def respond() -> HttpResponseBase:
                """Wait on only if what woke us is an event that this key may not read."""
                return self._read(page.cursor, limit, deadline if watch.is_done else 0)

            return self.respond_after([watch], seconds, respond)
        onward = f"{settings.LINKCARD_PUBLIC_URL}{self.request.path}?since={page.cursor}"
        return Response(
            {
                "results": presenting.present(page.events),
                "cursor": page.cursor,
                "next": f"{onward}&limit={limit}" if page.has_more else None,
            },
            headers={"Cache-Control": "no-store"},
        )

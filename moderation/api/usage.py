from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from backends.periods import Period
from moderation.accounts import usage
from moderation.accounts.keyed_view import KeyedView, validated
from moderation.api import examples
from moderation.models import DailyUsage


class UsageQuery(serializers.Serializer[Any]):
    to = serializers.DateField(required=False, help_text="The last day (UTC). Today by default.")

    def get_fields(self) -> dict[str, Any]:
        about = "The first day (UTC). By default the period has 30 days."
        return {
            "from": serializers.DateField(required=False, help_text=about),
            **super().get_fields(),
        }


class DailyUsageSerializer(serializers.ModelSerializer[DailyUsage]):
    class Meta:
        model = DailyUsage
        fields = read_only_fields = ["day", *usage.MEASURES]


class UsageSerializer(serializers.Serializer[Any]):
    def get_fields(self) -> dict[str, Any]:
        return {
            **{end: serializers.DateField() for end in ("from", "to")},
            **{name: serializers.IntegerField(help_text="In all.") for name in usage.MEASURES},
            "by_day": DailyUsageSerializer(many=True, help_text="Days without use are left out."),
        }


class UsageView(KeyedView):
    scope = None

    @extend_schema(
        operation_id="get_usage",
        parameters=[UsageQuery],
        responses=UsageSerializer,
        examples=examples.USAGE,
    )
    def get(self, request: Request) -> Response:
        """What the key's account has used, by day. The last few seconds may be missing."""
        query = validated(UsageQuery(data=request.query_params))
        period = Period.of(query.get("from"), query.get("to"))
        days = usage.by_day(self.caller.account, period)
        report = {"from": period.first, "to": period.last, "by_day": days} | usage.totals(days)
        return Response(UsageSerializer(report).data)

"""What the statistics routes accept and answer."""

from typing import Any

from drf_spectacular.utils import extend_schema_serializer
from rest_framework import serializers

from backends import periods
from shortlinks.api import examples
from shortlinks.api.serializers import LinkQuery
from shortlinks.clicks import stats
from shortlinks.clicks.stats import Stats
from shortlinks.models import ShortLink

KEYS = {"referrer": "host"}  # A share's value has its dimension's name, except for these.


class StatsQuery(LinkQuery):
    days = serializers.IntegerField(
        min_value=1,
        max_value=periods.MAX_DAYS,
        default=periods.DEFAULT_DAYS,
        help_text="The period's length, unless `from` is given.",
    )
    to = serializers.DateField(required=False, help_text="The last day (UTC). Today by default.")

    def get_fields(self) -> dict[str, Any]:
        first = serializers.DateField(required=False, help_text="The first day (UTC).")
        return {"from": first, **super().get_fields()}


class AccountStatsQuery(StatsQuery):
    tag = serializers.CharField(default="", allow_blank=True, help_text="Only links with this tag.")


class DaySerializer(serializers.Serializer[Any]):
    day = serializers.DateField()
    clicks = serializers.IntegerField()
    bot_clicks = serializers.IntegerField()


class ReferrerSerializer(serializers.Serializer[Any]):
    host = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class CountrySerializer(serializers.Serializer[Any]):
    country = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class DeviceShareSerializer(serializers.Serializer[Any]):
    device = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class BrowserShareSerializer(serializers.Serializer[Any]):
    browser = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class VariantShareSerializer(serializers.Serializer[Any]):
    variant = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class TagShareSerializer(serializers.Serializer[Any]):
    tag = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class TopLinkSerializer(serializers.Serializer[Any]):
    code = serializers.CharField()
    domain = serializers.CharField(allow_null=True)
    short_url = serializers.CharField()
    url = serializers.CharField()
    title = serializers.CharField(allow_null=True)
    clicks = serializers.IntegerField()


class PeriodStatsSerializer(serializers.Serializer[Any]):
    to = serializers.DateField()
    clicks = serializers.IntegerField(help_text="Clicks by people in the period.")
    bot_clicks = serializers.IntegerField()
    by_day = DaySerializer(many=True)
    by_referrer = ReferrerSerializer(many=True)
    by_country = CountrySerializer(many=True)
    by_device = DeviceShareSerializer(many=True)
    by_browser = BrowserShareSerializer(many=True)
    by_variant = VariantShareSerializer(many=True)

    def get_fields(self) -> dict[str, Any]:
        return {"from": serializers.DateField(), **super().get_fields()}


@extend_schema_serializer(examples=examples.ACCOUNT_STATS)
class AccountStatsSerializer(PeriodStatsSerializer):
    by_tag = TagShareSerializer(many=True)
    top_links = TopLinkSerializer(many=True)


@extend_schema_serializer(examples=examples.STATS)
class StatsSerializer(PeriodStatsSerializer):
    clicks = serializers.IntegerField(
        help_text="Clicks by people: with `from` or `to` those of the period, else all, "
        "including imported ones."
    )
    imported_clicks = serializers.IntegerField(help_text="Imported clicks whose day is not known.")
    since = serializers.DateField(help_text="The same as `from`.")
    days = DaySerializer(many=True)
    referrers = ReferrerSerializer(many=True)
    countries = CountrySerializer(many=True)


def period_in(query: dict[str, Any]) -> periods.Period:
    return periods.Period.of(query.get("from"), query.get("to"), query["days"])


def of_link(link: ShortLink, query: dict[str, Any]) -> dict[str, Any]:
    found = stats.of_link(link, period_in(query))
    dated, all_time = _of_period(found), stats.with_totals(link, found)
    del dated["by_tag"]
    return all_time | dated if query.keys() & {"from", "to"} else dated | all_time


def of_account(found: Stats) -> dict[str, Any]:
    top_links = [
        {
            "code": link.code,
            "domain": link.domain or None,
            "short_url": link.short_url,
            "url": link.url,
            "title": link.title or None,
            "clicks": clicks,
        }
        for link, clicks in found.top_links
    ]
    return _of_period(found) | {"top_links": top_links}


def _of_period(found: Stats) -> dict[str, Any]:
    return {
        "from": found.period.first,
        "to": found.period.last,
        "clicks": found.clicks,
        "bot_clicks": found.bot_clicks,
        "by_day": [day._asdict() for day in found.by_day],
        **{
            f"by_{name}": [{KEYS.get(name, name): value, "clicks": n} for value, n in shares]
            for name, shares in found.shares().items()
        },
    }

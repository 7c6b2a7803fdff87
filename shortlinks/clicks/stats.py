"""What an owner sees of a link's clicks."""

from datetime import timedelta
from typing import Any

from django.db.models import QuerySet, Sum
from django.utils import timezone

from shortlinks.models import ShortLink, Tally

DEFAULT_DAYS = 30
MAX_DAYS = 3660
MAX_SHARES = 100


def of(link: ShortLink, days: int = DEFAULT_DAYS) -> dict[str, Any]:
    """A link's all-time totals, and breakdowns of the last UTC `days`. Needs `with_clicks`."""
    since = timezone.now().date() - timedelta(days=days - 1)
    tallies = Tally.objects.filter(link=link, day__gte=since)
    by_day = tallies.values_list("day").annotate(Sum("clicks"), Sum("bot_clicks")).order_by("day")
    return {
        "clicks": link.clicks,
        "bot_clicks": link.bot_clicks,
        "imported_clicks": link.imported_clicks,
        "since": since,
        "days": [{"day": day, "clicks": n, "bot_clicks": bots} for day, n, bots in by_day],
        "referrers": [{"host": host, "clicks": n} for host, n in _top_values(tallies, "referrer")],
        "countries": [
            {"country": name, "clicks": n} for name, n in _top_values(tallies, "country")
        ],
    }


def _top_values(tallies: QuerySet[Tally], field: str) -> list[tuple[str | None, int]]:
    sums = tallies.filter(clicks__gt=0).values_list(field).annotate(total=Sum("clicks"))
    return [(name or None, total) for name, total in sums.order_by("-total", field)[:MAX_SHARES]]

"""What the account has used, by day."""

import csv

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from dashboard.models import Membership, Role
from dashboard.workspace import charts, pages
from dashboard.workspace.access import member_view
from dashboard.workspace.views import analytics
from moderation.accounts import usage
from shortlinks.clicks.stats import Day

MOST_ROWS = 92  # The CSV has the rest.


@member_view(Role.VIEWER)
@require_safe
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    dates = analytics.dates_of(request)
    days = usage.by_day(member.account, dates.period)
    requests = {each.day: each.requests for each in days}
    bars = [Day(day, requests.get(day, 0), 0) for day in dates.period.days(requests)]
    return pages.render(
        request,
        "stats/usage",
        member,
        totals=usage.totals(days),
        timeline=charts.timeline(bars),
        days=days[::-1][:MOST_ROWS],
        has_more=len(days) > MOST_ROWS,
        csv=pages.address("usage-csv", member),
        **analytics.period_context(dates),
    )


@member_view(Role.VIEWER)
@require_safe
def as_csv(request: HttpRequest, member: Membership) -> HttpResponse:
    period = analytics.strict_period(request)
    response = HttpResponse(headers=pages.csv_headers("usage-{}-to-{}".format(*period)))
    columns = ["day", *usage.MEASURES]
    rows = (
        [getattr(day, name) for name in columns] for day in usage.by_day(member.account, period)
    )
    csv.writer(response, lineterminator="\n").writerows([columns, *rows])
    return response

"""Charts of an account's or a tag's clicks, and the figures of any chart as CSV."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.views.decorators.http import require_safe

from backends import periods
from backends.web.problems import Problem
from dashboard.models import Membership, Role
from dashboard.workspace import charts, pages
from dashboard.workspace.access import member_view, own_links
from dashboard.workspace.forms import filters
from shortlinks.clicks import report, stats
from shortlinks.editing import reservations, tags


@member_view(Role.VIEWER)
@require_safe
def index(request: HttpRequest, member: Membership) -> HttpResponse:
    scope, dates = _scope_of(request, member), dates_of(request)
    found = stats.of_account(member.account, dates.period, scope.cleaned_data["tag"], scope.domain)
    return pages.render(
        request,
        "stats/account",
        member,
        scope=scope,
        tags=tags.of_account(member.account),
        top_links=charts.top_links(found),
        csv=pages.address("analytics-csv", member),
        **chart_context(found, dates),
    )


@member_view(Role.VIEWER)
@require_safe
def account_csv(request: HttpRequest, member: Membership) -> HttpResponse:
    scope, period = _scope_of(request, member), strict_period(request)
    return _csv(stats.of_account(member.account, period, scope.cleaned_data["tag"], scope.domain))


@member_view(Role.VIEWER)
@require_safe
def link_csv(request: HttpRequest, member: Membership, link_id: int) -> HttpResponse:
    link = get_object_or_404(own_links(member), pk=link_id)
    return _csv(stats.of_link(link, strict_period(request)))


def dates_of(request: HttpRequest) -> filters.PeriodForm:
    """If the dates are wrong, the form has errors and the usual period."""
    dates = filters.PeriodForm(request.GET)
    dates.full_clean()
    return dates


def period_context(dates: filters.PeriodForm) -> dict[str, Any]:
    first, last = dates.period
    return {
        "period": dates.period,
        "dates": dates,
        "dates_complaint": filters.complaints(dates),
        "preset": (last - first).days + 1 if last == timezone.now().date() else None,
    }


def chart_context(found: stats.Stats, dates: filters.PeriodForm) -> dict[str, Any]:
    return period_context(dates) | {
        "stats": found,
        "best_day": max(found.by_day, key=lambda day: day.clicks) if found.clicks else None,
        "timeline": charts.timeline(found.every_day()),
        "breakdowns": charts.breakdowns(found),
    }


def _scope_of(request: HttpRequest, member: Membership) -> filters.ScopeForm:
    scope = filters.ScopeForm(request.GET, domains=reservations.domains_for(member.account))
    if not scope.is_valid():
        raise Problem(400, filters.complaints(scope))
    return scope


def strict_period(request: HttpRequest) -> periods.Period:
    dates = dates_of(request)
    if dates.errors:
        raise Problem(400, filters.complaints(dates))
    return dates.period


def _csv(found: stats.Stats) -> HttpResponse:
    response = HttpResponse(headers=pages.csv_headers("clicks-{}-to-{}".format(*found.period)))
    report.write_csv(found, response)  # type: ignore[arg-type]
    return response

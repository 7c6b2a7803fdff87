"""Rendering the workspace's pages, and its error pages."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from backends.web.csp import render_strictly
from backends.web.problems import Problem
from dashboard.models import Membership

HEADINGS = {
    400: "That cannot be done",
    403: "That is not allowed",
    404: "Nothing here",
    429: "Too many attempts",
    503: "Back in a moment",
}


def render(
    request: HttpRequest,
    template: str,
    member: Membership | None = None,
    /,
    *,
    status: int = 200,
    **context: object,
) -> HttpResponse:
    """With a `member`, the page has that account's navigation."""
    if member:
        others = member.user.memberships.exclude(pk=member.pk).select_related("account")
        context |= {
            "member": member,
            "account": member.account,
            "other_memberships": others.order_by("account__name"),
        }
    return render_strictly(request, f"workspace/{template}.html", context, status)


def error(request: HttpRequest, problem: Problem) -> HttpResponse:
    heading = HEADINGS.get(problem.status, HTTPStatus(problem.status).phrase)
    context = {"heading": heading, "detail": problem.detail, "back": previous_page(request)}
    response = render_strictly(request, "workspace/error.html", dict(context), problem.status)
    for name, value in problem.headers.items():
        response[name] = value
    return response


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    detail = (
        "Nothing was changed: the form is from before you last signed in or out, or cookies are "
        "blocked. Open its page again."
    )
    return error(request, Problem(403, detail))


def address(name: str, member: Membership, *args: object, **query: object) -> str:
    """The path of one of the member's account's pages."""
    given = {key: str(value) for key, value in query.items()}
    return reverse(f"workspace:{name}", args=[member.account_id, *args], query=given)


def go_to(name: str, member: Membership, *args: object, **query: object) -> HttpResponse:
    return redirect(address(name, member, *args, **query))


def csv_headers(name: str) -> dict[str, str]:
    return {
        "Content-Type": "text/csv; charset=utf-8",
        "Content-Disposition": f'attachment; filename="{name}.csv"',
    }


def next_page(request: HttpRequest, otherwise: str = "") -> str:
    """Where `next` says to go, if that is on this site."""
    path = request.GET.get("next", "")
    is_ours = path.startswith("/") and url_has_allowed_host_and_scheme(path, None)
    return path if is_ours and path.isprintable() else otherwise or reverse("workspace:home")


def previous_page(request: HttpRequest) -> str:
    """The path of the page that sent this request, if it is ours."""
    origin = f"{request.scheme}://{request.get_host()}"
    path = request.headers.get("Referer", "").removeprefix(origin)
    return path if path.startswith("/") and url_has_allowed_host_and_scheme(path, None) else ""

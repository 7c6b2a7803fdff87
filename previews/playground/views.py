"""The playground at /. Only its form's POST starts a fetch, which prevents cross-site fetches."""

from collections.abc import Callable
from typing import TypeVar

from django.contrib.admin.views.decorators import staff_member_required
from django.dispatch import Signal
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from backends.web import long_poll
from backends.web.csp import render_strictly
from backends.web.problems import Problem
from fetcher.links import link_to
from moderation import audit, targets
from moderation.models import Action
from previews import cards
from previews.playground import report
from previews.playground.forms import LinkForm
from previews.shapes import Status

WAIT_SECONDS = 8

# Sent with `request` and `context` before a card is shown, so that other apps can add to it.
showing = Signal()

T = TypeVar("T")


@never_cache
@require_safe
@staff_member_required
def show(request: HttpRequest) -> HttpResponse:
    form = LinkForm(request.GET if "url" in request.GET else None)
    answer = attempt(form, lambda url: cards.request(link_to(url), cards.Terms(fetch=False)))
    if not (answer and answer.is_known):
        return page(request, form)
    found = report.of(answer, form.cleaned_data["url"])
    context: dict[str, object] = {"report": found}
    showing.send(None, request=request, context=context)
    response = page(request, form, **context)
    if found["card"].status == Status.PENDING:
        response["Refresh"] = "2"
    return response


@staff_member_required
def ask(request: HttpRequest) -> HttpResponseBase:
    if request.method != "POST":  # Such as the redirect back from the sign-in page.
        return redirect("playground")
    form = LinkForm(request.POST)
    answer = attempt(form, lambda url: _answer(request, url))
    if answer is None:
        return page(request, form)
    return long_poll.respond_after(request, [answer.watch], WAIT_SECONDS, lambda _: back_to(form))


def _answer(request: HttpRequest, url: str) -> cards.Answer:
    link = link_to(url)
    if "refresh" not in request.POST:
        return cards.request(link)
    answer = cards.refresh(link)
    audit.record(audit.staff_member(request), Action.REFRESH, targets.of_link(link.url))
    return answer


def attempt(form: LinkForm, action: Callable[[str], T]) -> T | None:
    """Call `action` with the form's URL. None if the form is empty or has, or gets, an error."""
    try:
        return action(form.cleaned_data["url"]) if form.is_valid() else None
    except Problem as problem:
        form.add_error("url", problem.detail)
        return None


def back_to(form: LinkForm, **query: str) -> HttpResponse:
    return redirect(reverse("playground", query={"url": form.cleaned_data["url"], **query}))


def page(request: HttpRequest, form: LinkForm, **context: object) -> HttpResponse:
    status = 400 if form.errors else 200
    return render_strictly(request, "playground/page.html", {"form": form, **context}, status)

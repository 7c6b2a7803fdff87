"""The playground at /. Only its form's POST starts a fetch, which prevents cross-site fetches."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.decorators import permission_required
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from backends.web import long_poll
from backends.web.csp import render_strictly
from backends.web.problems import Problem
from dashboard import card_report
from fetcher import urls
from fetcher.links import link_to
from moderation import audit, targets
from moderation.models import Account, Action
from previews import cards
from previews.card_data import Status
from shortlinks import links
from shortlinks.models import ShortLink

WAIT_SECONDS = 8


T = TypeVar("T")


class LinkForm(forms.Form):
    url = forms.CharField(error_messages={"required": "Paste a link first."})

    def clean_url(self) -> str:
        try:
            return urls.typed_address(self.cleaned_data["url"])
        except urls.InvalidURL as error:
            raise forms.ValidationError(str(error)) from None


@never_cache
@require_safe
@staff_member_required
def show(request: HttpRequest) -> HttpResponse:
    form = LinkForm(request.GET if "url" in request.GET else None)
    answer = attempt(
        form, lambda url: cards.request(link_to(url), cards.RequestOptions(fetch=False))
    )
    if not (answer and answer.is_known):
        return page(request, form)
    found = card_report.of(answer, form.cleaned_data["url"])
    context: dict[str, object] = {"report": found}
    show_new_link(request, context)
    response = page(
        request, form, players=bool(found["card"].embed or found["card"].media), **context
    )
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


def _answer(request: HttpRequest, url: str) -> cards.PendingCard:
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


def page(
    request: HttpRequest, form: LinkForm, *, players: bool = False, **context: object
) -> HttpResponse:
    status = 400 if form.errors else 200
    context["form"] = form
    return render_strictly(request, "playground/page.html", context, status, players=players)


ACCOUNT = "default"  # That of the first start's key, which so finds the links made here.


@staff_member_required
@permission_required("shortlinks.add_shortlink", raise_exception=True)
def shorten(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return redirect("playground")
    form = LinkForm(request.POST)
    account, _ = Account.objects.get_or_create(name=ACCOUNT)
    link = attempt(form, lambda url: links.create(account, url=url))
    return back_to(form, short=link.code) if link else page(request, form)


def show_new_link(request: HttpRequest, context: dict[str, Any]) -> None:
    code = request.GET.get("short", "")
    if code.isalnum():
        made_here = ShortLink.objects.live().filter(account__name=ACCOUNT, url=request.GET["url"])
        context["short_link"] = made_here.filter(code=code).first()

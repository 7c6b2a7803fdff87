"""The playground at /. Only its form's POST starts a fetch, which prevents cross-site fetches."""

from collections.abc import Callable
from typing import Any, TypeVar

from django import forms
from django.contrib.admin.views.decorators import staff_member_required
from django.contrib.auth.views import redirect_to_login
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
from dashboard.workspace import pages
from fetcher import urls
from fetcher.links import link_to
from imaging import images
from moderation import audit
from moderation.admin import helpers
from moderation.desk import pasted
from moderation.models import Account
from previews import cards, overrides
from previews.render import section
from previews.upkeep import refreshes
from shortlinks import links
from shortlinks.models import ShortLink

WAIT_SECONDS = 8
ACCOUNT = "default"  # That of the first start's key, which so finds the links made here.
MAX_QUERY_LENGTH = 2000  # A longer link is kept in the session: redirects and proxies have limits.
KEPT = "playground_link"

T = TypeVar("T")


class LinkForm(forms.Form):
    url = forms.CharField(error_messages={"required": "Paste a link first."})

    written = ""  # The link as it stood in the pasted text, perhaps without a scheme.

    def clean_url(self) -> str:
        try:
            self.written = pasted.first(self.cleaned_data["url"])
            return urls.typed_address(self.written)
        except urls.InvalidURL as error:
            raise forms.ValidationError(str(error)) from None


@never_cache
@require_safe
@staff_member_required
def show(request: HttpRequest) -> HttpResponse:
    text = request.session.get(KEPT) if "kept" in request.GET else request.GET.get("url")
    form = LinkForm(None if text is None else {"url": text})
    answer = attempt(
        form, lambda url: cards.request(link_to(url), cards.RequestOptions(fetch=False))
    )
    if not (answer and answer.is_known):
        return page(request, form)
    address = answer.href(form.cleaned_data["url"])
    found = card_report.of(answer, address)
    context: dict[str, object] = {"report": found}
    show_new_link(request, context)
    response = page(
        request, form, players=bool(found["card"].embed or found["card"].media), **context
    )
    if found["is_fetching"]:
        response["Refresh"] = "2"
    return response


def ask(request: HttpRequest) -> HttpResponseBase:
    if not (request.method == "POST" and request.user.is_staff):
        return _to_sign_in(request)
    form = LinkForm(request.POST)
    answer = attempt(form, lambda url: _answer(request, url))
    if answer is None:
        return page(request, form)
    focus = "refresh" if "refresh" in request.POST else "verdict"
    watches: list[Any] = [answer.watch]
    if answer.watch.latest and (image := overrides.image_of(answer.watch.latest.spots)):
        watches.append(images.watch(image))
    onward = _keep(request, pasted.literal(form.written), focus=focus)
    return long_poll.respond_after(request, watches, WAIT_SECONDS, lambda _: redirect(onward))


def _answer(request: HttpRequest, url: str) -> cards.PendingCard:
    link, terms = link_to(url), cards.RequestOptions(sections=bool(section.name_in(url)))
    if "refresh" in request.POST:
        answer = cards.refresh(link, terms)
        refreshes.follow_up(answer, audit.staff_member(request))
        return answer
    answer = cards.request(link, terms)
    # Our own settings refused it, and they may have been changed since.
    is_outdated = answer.card.reason in card_report.OWN_REFUSALS and answer.watch.is_done
    return cards.refresh(link, terms) if is_outdated else answer


def _to_sign_in(request: HttpRequest) -> HttpResponse:
    """Sign in, and come back to the page with the link that was posted."""
    text = request.POST.get("url", "")
    onward = _keep(request, text, unsent="1") if text else reverse("playground")
    if request.user.is_staff:  # A GET, such as the redirect back from the sign-in page.
        return redirect(onward)
    return redirect_to_login(onward, reverse("admin:login"))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    """Signing in in another tab outdates this page's forms. Offer a fresh one with the link."""
    match = request.resolver_match
    if not (match and match.func in (ask, shorten) and request.user.is_staff):
        return pages.csrf_failure(request, reason)
    response = page(request, LinkForm(initial={"url": request.POST.get("url")}), is_unsent=True)
    response.status_code = 403
    return response


def attempt(form: LinkForm, action: Callable[[str], T]) -> T | None:
    """Call `action` with the form's URL. None if the form is empty or has, or gets, an error."""
    try:
        return action(form.cleaned_data["url"]) if form.is_valid() else None
    except Problem as problem:
        form.add_error("url", problem.detail)
        return None


def back_to(form: LinkForm, **query: str) -> HttpResponse:
    return redirect(reverse("playground", query={"url": pasted.literal(form.written), **query}))


def _keep(request: HttpRequest, text: str, **query: str) -> str:
    """The address of the page with this text in its box."""
    address = reverse("playground", query={"url": text, **query})
    if len(address) <= MAX_QUERY_LENGTH:
        return address
    if not request.user.is_staff:
        return reverse("playground")
    request.session[KEPT] = text
    return reverse("playground", query={"kept": "1", **query})


def page(
    request: HttpRequest, form: LinkForm, *, players: bool = False, **context: object
) -> HttpResponse:
    status = 400 if form.errors else 200
    context["form"] = form
    return render_strictly(request, "playground/page.html", context, status, players=players)


def shorten(request: HttpRequest) -> HttpResponse:
    if not (request.method == "POST" and request.user.is_staff):
        return _to_sign_in(request)
    helpers.require(request, "shortlinks.add_shortlink")
    form = LinkForm(request.POST)
    account, _ = Account.objects.get_or_create(name=ACCOUNT)
    link = attempt(form, lambda url: links.create(account, url=_href(url), reuse=True))
    if link is None:
        return page(request, form)
    return redirect(_keep(request, pasted.literal(form.written), short=link.code))


def _href(url: str) -> str:
    """The address of the card that is shown, which is http if a guessed https did not answer."""
    return cards.request(link_to(url), cards.RequestOptions(fetch=False)).href(url)


def show_new_link(request: HttpRequest, context: dict[str, Any]) -> None:
    code = request.GET.get("short", "")
    if code.isprintable() and code:
        address = context["report"]["address"]
        made_here = ShortLink.objects.live().filter(account__name=ACCOUNT, url=address)
        context["short_link"] = made_here.filter(code=code).first()

"""The visits that the fast path passes on: pages, passwords and visit limits.

Without the fast path, this view answers every visit.
"""

from typing import Any

from ada_url import URL
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render
from django.utils.text import Truncator
from django.views.decorators.csrf import csrf_exempt
from msgspec.structs import replace

from backends.counters import Limit
from backends.db import database, silence
from backends.errors import RateLimited
from backends.web import long_poll
from backends.web.fast_path import Reply
from moderation import blocklist
from moderation.accounts.login_throttle import client_network
from previews import cards
from previews.card_data import CardData, Status
from previews.render import public_card, snippet
from shortlinks import destinations, hosts
from shortlinks.cards import alias
from shortlinks.clicks import buffer, user_agents
from shortlinks.codes import syntax
from shortlinks.redirect import access, lookup, replies, visits
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.decide import REMOVED, CardPage, DeadEnd, Redirect, Visit, Withheld, decide

WAIT_SECONDS = 3
# Fetches that visitors may start, per owner. They must not use up the owner's own limit.
FETCHES_PER_MINUTE = 600


@csrf_exempt  # A password's form acts on no session, and a short host sets no cookie.
def visit(request: HttpRequest, path: str) -> HttpResponseBase:
    domain = hosts.domain_serving(request.headers.get("Host", ""))
    inspected = syntax.without_plus(path)
    route = lookup.find_blocking(domain, inspected or path)
    is_guess = request.method == "POST" and route and route.policy and route.policy.has_password
    if not (is_guess or request.method in ("GET", "HEAD")):
        return _refusal(request, replies.WRONG_METHOD)
    if route is None:
        return _response(replies.unknown(domain, path, _header(request, "Accept")))
    agent = user_agents.classify(_header(request, "User-Agent"))
    method, query = request.method or "", _query(request)
    facts = visits.read(route, method, query, _headers(request), agent, bool(inspected))
    try:
        return _answer(request, route, facts)
    except database.OUTAGE_ERRORS:
        return _refusal(request, replies.UNAVAILABLE)


def _answer(request: HttpRequest, route: CachedLink, facts: Visit) -> HttpResponseBase:
    decision = decide(route, facts, blocklist.current())
    if isinstance(decision, DeadEnd):
        return _refusal(request, decision)
    if isinstance(decision, Withheld):
        is_guess = request.method == "POST"
        return (
            _try_password(request, route, facts) if is_guess else _withheld(request, route, facts)
        )
    if isinstance(decision, CardPage):
        if decision.is_click:
            buffer.count(route.link_id, facts.agent, _headers(request))
        aimed = route.aimed_at(decision.destination)
        return _card_page(request, aimed, decision.location, is_inspected=facts.is_inspection)
    return _redirect(request, route, facts, decision)


def _redirect(
    request: HttpRequest, route: CachedLink, facts: Visit, decision: Redirect
) -> HttpResponseBase:
    if decision.uses_visit and not access.take_visit(route.link_id):
        return _answer(request, route.used_up(), facts)
    if decision.is_click:
        buffer.count(route.link_id, facts.agent, _headers(request), decision.variant)
    reply = replies.redirect(decision.location)
    # After a 303, no client sends the password on to the target.
    return _response(reply._replace(status=303) if request.method == "POST" else reply)


def _try_password(request: HttpRequest, route: CachedLink, facts: Visit) -> HttpResponseBase:
    guess = request.POST.get("password", "")
    try:
        if guess and access.check_password(route.link_id, guess, client_network(request)):
            return _answer(request, route, replace(facts, knows_password=True))
    except RateLimited as refusal:
        response = _withheld(request, route, facts, str(refusal), 429)
        response["Retry-After"] = refusal.retry_after
        return response
    return _withheld(request, route, facts, "That is not the password.", 403)


def _withheld(
    request: HttpRequest, route: CachedLink, facts: Visit, error: str = "", status: int = 200
) -> HttpResponse:
    """A protected link's page. A crawler gets what the owner wrote for the card, and no more."""
    short_url = hosts.short_url(route.name)
    card = alias.withheld_card(short_url, route)
    context = {
        "card": card if facts.agent is user_agents.PREVIEWER else None,
        "jpeg_url": _jpeg_url(card),
        "has_password": route.policy and route.policy.has_password,
        "short_url": short_url,
        "onward": destinations.with_query(short_url, facts.query) if facts.query else short_url,
        "error": error,
    }
    # Without `form-action`: browsers apply it to the redirect that follows, too.
    return _rendered(request, "shortlinks/withheld.html", context, "frame-ancestors 'none'", status)


def _card_page(
    request: HttpRequest, route: CachedLink, location: str, *, is_inspected: bool
) -> HttpResponseBase:
    if not destinations.is_web(route.target):
        card = alias.card_of_app_link(hosts.short_url(route.name), route)
        if not (is_inspected or route.card):
            return _response(replies.redirect(location))
        return _page(request, route, location, card, is_inspected=is_inspected)
    answer = _ask_for_card(route)

    def respond(request: HttpRequest) -> HttpResponse:
        card = answer.card if answer else public_card.present(alias.target_of(route, b""), None)
        if card.status == Status.REMOVED:  # The target redirects to a URL that is taken down.
            return _refusal(request, REMOVED)
        if not (is_inspected or route.card or card.sources.get("title", "url") != "url"):
            # We have nothing to show, and the crawler may have better luck at the target.
            return _response(replies.redirect(location))
        card = alias.dressed(card, route.card)
        return _page(request, route, location, card, is_inspected=is_inspected)

    is_complete = route.card and route.card.title and route.card.description and route.card.picture
    watches = [answer.watch] if answer and not is_complete else []
    return long_poll.respond_after(request, watches, WAIT_SECONDS, respond)


def _ask_for_card(route: CachedLink) -> cards.PendingCard | None:
    """Request the target's card without the visitor's query, which could start endless fetches."""
    terms = cards.RequestOptions([Limit(f"visitors:{route.account_id}", FETCHES_PER_MINUTE)])
    if silence.is_silent():
        return None
    try:
        return cards.request(alias.target_of(route, b""), terms)
    except (RateLimited, *database.OUTAGE_ERRORS):
        return None


def _page(
    request: HttpRequest, route: CachedLink, target: str, card: CardData, *, is_inspected: bool
) -> HttpResponse:
    is_web = destinations.is_web(target)
    context = {
        "card": card,
        "target": target,
        "host": URL(target).hostname if is_web else Truncator(target.partition("?")[0]).chars(60),
        "snippet": snippet.render(card, theme="auto", href="") if is_web or route.card else "",
        "jpeg_url": _jpeg_url(card),
        "short_url": hosts.short_url(route.name),
        "has_own_card": route.card is not None,
        "may_vary": route.policy and (route.policy.rules or route.policy.variants),
        "base": settings.LINKCARD_PUBLIC_URL,
    }
    template = "shortlinks/inspect.html" if is_inspected else "shortlinks/crawler.html"
    return _rendered(request, template, context, "form-action 'none'")


def _rendered(
    request: HttpRequest, template: str, context: dict[str, Any], directive: str, status: int = 200
) -> HttpResponse:
    """A page that is never cached, with one more `directive` in its content security policy."""
    base = settings.LINKCARD_PUBLIC_URL
    response = render(request, template, context, status=status)
    response["Cache-Control"] = "no-store"
    response["Content-Security-Policy"] = (
        f"default-src 'none'; img-src {base} data:; "
        f"style-src {base} 'unsafe-inline'; base-uri 'none'; {directive}"
    )
    return response


def _jpeg_url(card: CardData) -> str:
    return card.image.url.removesuffix("webp") + "jpg" if card.image else ""


def _refusal(request: HttpRequest, end: DeadEnd) -> HttpResponse:
    return _response(replies.refusal(end, _header(request, "Accept")))


def _headers(request: HttpRequest) -> visits.Headers:
    return {name.lower().encode(): _header(request, name) for name in request.headers}


def _response(reply: Reply) -> HttpResponse:
    headers = {name.decode(): value.decode() for name, value in reply.headers}
    return HttpResponse(reply.body, status=reply.status, headers=headers)


def _header(request: HttpRequest, name: str) -> bytes:
    return str(request.headers.get(name, "")).encode("latin-1", "replace")


def _query(request: HttpRequest) -> bytes:
    return str(request.META.get("QUERY_STRING", "")).encode("latin-1", "replace")

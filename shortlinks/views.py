"""The pages that show a link's card. Without the fast path, this view answers every visit."""

import time

from ada_url import URL
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import render

from backends.counters import Limit
from backends.db import database
from backends.errors import RateLimited
from backends.web import long_poll
from backends.web.fast_path import Reply
from backends.web.methods import read_only
from moderation import blocklist
from previews import cards
from previews.card_data import CardData, Status
from previews.render import public_card, snippet
from shortlinks import hosts
from shortlinks.cards import alias
from shortlinks.clicks import buffer, user_agents
from shortlinks.codes import syntax
from shortlinks.redirect import lookup, replies
from shortlinks.redirect.cached_link import CachedLink
from shortlinks.redirect.decide import REMOVED, DeadEnd, Redirect, Visit, decide

WAIT_SECONDS = 3
# Fetches that visitors may start, per owner. They must not use up the owner's own limit.
FETCHES_PER_MINUTE = 600


@read_only
def visit(request: HttpRequest, path: str) -> HttpResponseBase:
    domain = hosts.domain_serving(request.headers.get("Host", ""))
    inspected = syntax.without_plus(path)
    route = lookup.find_blocking(domain, inspected or path)
    if route is None:
        return _response(replies.unknown(domain, path, _header(request, "Accept")))
    agent = user_agents.classify(_header(request, "User-Agent"))
    facts = Visit(request.method or "", _query(request), agent, bool(inspected), time.time())
    decision = decide(route, facts, blocklist.current())
    if isinstance(decision, DeadEnd):
        return _response(replies.refusal(decision, _header(request, "Accept")))
    if decision.is_click:
        headers = {name.lower().encode(): _header(request, name) for name in request.headers}
        buffer.count(route.link_id, agent, headers)
    if isinstance(decision, Redirect):
        return _response(replies.redirect(decision.location))
    return _card_page(request, route, decision.location, is_inspected=bool(inspected))


def _card_page(
    request: HttpRequest, route: CachedLink, location: str, *, is_inspected: bool
) -> HttpResponseBase:
    answer = _ask_for_card(route)

    def respond(request: HttpRequest) -> HttpResponse:
        card = answer.card if answer else public_card.present(alias.target_of(route, b""), None)
        if card.status == Status.REMOVED:  # The target redirects to a URL that is taken down.
            return _response(replies.refusal(REMOVED, _header(request, "Accept")))
        if not (is_inspected or route.card or card.sources.get("title", "url") != "url"):
            # We have nothing to show, and the crawler may have better luck at the target.
            return _response(replies.redirect(location))
        template = "shortlinks/inspect.html" if is_inspected else "shortlinks/crawler.html"
        return _page(request, template, route, location, alias.dressed(card, route.card))

    is_complete = route.card and route.card.title and route.card.description and route.card.picture
    watches = [answer.watch] if answer and not is_complete else []
    return long_poll.respond_after(request, watches, WAIT_SECONDS, respond)


def _ask_for_card(route: CachedLink) -> cards.PendingCard | None:
    """Request the target's card without the visitor's query, which could start endless fetches."""
    terms = cards.RequestOptions([Limit(f"visitors:{route.account_id}", FETCHES_PER_MINUTE)])
    if database.is_silent():
        return None
    try:
        return cards.request(alias.target_of(route, b""), terms)
    except (RateLimited, *database.OUTAGE_ERRORS):
        return None


def _page(
    request: HttpRequest, template: str, route: CachedLink, target: str, card: CardData
) -> HttpResponse:
    context = {
        "card": card,
        "target": target,
        "host": URL(target).hostname,
        "snippet": snippet.render(card, theme="auto", href=""),
        "jpeg_url": card.image and card.image.url.removesuffix("webp") + "jpg",
        "short_url": hosts.short_url(route.name),
        "has_own_card": route.card is not None,
        "base": settings.LINKCARD_PUBLIC_URL,
    }
    response = render(request, template, context)
    response["Cache-Control"] = "no-store"
    response["Content-Security-Policy"] = (
        f"default-src 'none'; img-src {context['base']} data:; "
        f"style-src {context['base']} 'unsafe-inline'; base-uri 'none'; form-action 'none'"
    )
    return response


def _response(reply: Reply) -> HttpResponse:
    headers = {name.decode(): value.decode() for name, value in reply.headers}
    return HttpResponse(reply.body, status=reply.status, headers=headers)


def _header(request: HttpRequest, name: str) -> bytes:
    return str(request.headers.get(name, "")).encode("latin-1", "replace")


def _query(request: HttpRequest) -> bytes:
    return str(request.META.get("QUERY_STRING", "")).encode("latin-1", "replace")
